"""A loopback server laid out as ADSB.lol's repositories are, with signed redirects and faults to order."""

import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Host(ThreadingHTTPServer):
    """`faults[ending]` lists what befalls the next transfers of the file whose name ends so; `lasting` befalls all."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.lists, self.faults, self.lasting = {}, defaultdict(list), {}, {}
        self.tickets, self.transfers, self.honours_ranges = set(), [], True
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client may hang up."""

    def publish(self, day, tar, parts=1, pod="prod-0", year=None):
        year, release = year or day[:4], f"v{day.replace('-', '.')}-planes-readsb-{pod}"
        path, size = f"/globe_history_{year}/releases/download/{release}/{release}.tar", -(-len(tar) // parts)
        names = [path] if parts == 1 else [f"{path}.a{letter}" for letter in "abcd"[:parts]]
        self.files |= {name: tar[number * size : (number + 1) * size] for number, name in enumerate(names)}
        self.lists[f"/globe_history_{year}/main/PREFERRED_RELEASES.txt"].append(",".join(self.url + n for n in names))
        return names


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, (path, _, ticket) = self.server, self.path.partition("?")
        if host.lasting.get("") == "down":
            self.send_error(503)
        elif path in host.lists:
            self.reply(200, "\n".join(host.lists[path]).encode())
        elif path not in host.files:
            self.send_error(404)
        elif not ticket:
            host.tickets.add(ticket := str(self.client_address[1]))
            self.reply(302, b"", {"Location": f"{host.url}{path}?{ticket}"})
        elif ticket not in host.tickets:
            self.send_error(403)
        else:
            host.tickets.remove(ticket)
            self.send_file(path, host.files[path])

    def send_file(self, path, content):
        host, (first, _, last) = self.server, self.headers["Range"].removeprefix("bytes=").partition("-")
        fault = None
        if not last:
            host.transfers.append((path.rpartition("/")[2], int(first)))
            waiting = next((faults for end, faults in host.faults.items() if path.endswith(end) and faults), None)
            fault = waiting.pop(0) if waiting else next((f for end, f in host.lasting.items() if end in path), None)
        if fault == "dies":
            host.lasting[""] = "down"
        if fault in ("busy", "dies"):
            return self.send_error(503)
        if fault == "replaced":
            content += b"\0" * 512
        if not host.honours_ranges:
            return self.reply(200, content, fault=fault)
        body = content[int(first) : int(last) + 1 if last else None]
        span = f"bytes {first}-{int(first) + len(body) - 1}/{len(content)}"
        self.reply(206, body, {"Content-Range": span}, fault)

    def reply(self, status, body, headers=None, fault=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: {"breaks": len(body) // 2, "stalls": len(body) // 2, "nothing": 0}.get(fault)])
        if fault == "stalls":
            self.server.closing.wait(30)

    def log_message(self, *details):
        pass
