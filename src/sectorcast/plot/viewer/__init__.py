"""The encounter viewer. Python works out everything that it shows; Bokeh draws it, and a script moves the clock."""
