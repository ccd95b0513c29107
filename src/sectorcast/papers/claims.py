"""Each claim of the two papers: its rule in words, its chapter and its judge."""

from sectorcast.papers.claim import SYNTHETIC, Claim
from sectorcast.papers.judges import chaos, correlations, forecasts

BENCHMARK = "model-benchmark"
_A_CUT = "Under either training loss, the interval of each cut must exclude zero and reach 3%."
_STEADIER = "The paper shows only box plots, so the power is against half the variance: a spread 29% lower."

lstm_wins = Claim(
    "lstm-wins",
    "LSTM",
    "The LSTM beats SVR and ridge",
    f"The LSTM must beat both on the error that it was trained on. {_A_CUT} The paper reports cuts of 38% to 55%.",
    BENCHMARK,
    forecasts.lstm_wins,
)
more_data_helps = Claim(
    "more-data",
    "LSTM",
    "More training data cuts the error",
    f"On one test period, the longest training must give a lower RMSE than the shortest. {_A_CUT} The paper "
    "reports squared errors that fall by 68% and then 91%, but on different test periods.",
    BENCHMARK,
    forecasts.more_data_helps,
)
parameters_cut_error = Claim(
    "parameters-cut-error",
    "LSTM",
    "Traffic parameters cut the error by 3%",
    f"All three together must give a lower MAE than counts alone. {_A_CUT}",
    BENCHMARK,
    forecasts.parameters_cut_error,
)
parameters_steady = Claim(
    "parameters-steady",
    "LSTM",
    "Traffic parameters make the model more stable",
    f"With all three, the MAE must clearly spread less over trials than on counts alone. {_STEADIER}",
    BENCHMARK,
    forecasts.parameters_steady,
)
volume_helps_most = Claim(
    "volume-helps-most",
    "LSTM",
    "Volume helps most",
    f"Volume must give a lower MAE than density, velocity and counts alone. {_A_CUT}",
    BENCHMARK,
    forecasts.volume_helps_most,
)
density_is_steadiest = Claim(
    "density-steadiest",
    "LSTM",
    "Density gives the most stable model",
    f"With density, the MAE must clearly spread less over trials than with volume and with velocity. {_STEADIER}",
    BENCHMARK,
    forecasts.density_is_steadiest,
)
correlation_is_negative = Claim(
    "negative-correlation",
    "LSTM",
    "Traffic correlates negatively with the least index",
    "Pearson's r must be clearly below zero for both volume and density. The paper's text gives no figure, so the "
    "power is against a moderate r of -0.3.",
    "correlation",
    correlations.correlation_is_negative,
)
strongest_at_no_lag = Claim(
    "no-lag",
    "LSTM",
    "That correlation is strongest at lag 0",
    "The negative r of volume must be clearly stronger at lag 0 than at every other lag. The claimed lead is the one "
    "that lag 0 would have over its neighbours if volume acted only at once.",
    "correlation",
    correlations.strongest_at_no_lag,
)
denoising_helps = Claim(
    "denoising",
    "Chaos",
    "De-noising improves the exponent",
    "Across systems of known exponent, the error must be clearly lower after de-noising, under either way of fitting "
    "the slope. The paper gives no figure, so the power is against a tenth less.",
    "chaos",
    chaos.denoising_helps,
    SYNTHETIC,
)
is_chaotic = Claim(
    "chaotic",
    "Chaos",
    "The conflict series is chaotic",
    "Every condition of the test must hold. A failure counts against the claim only if the test finds 80% of "
    "synthetic chaotic counts of this length and mean.",
    "chaos",
    chaos.is_chaotic,
)
wolf_passes = Claim(
    "grey-test",
    "Chaos",
    "Wolf's forecast passes the grey test",
    "A forecast that cannot see the future, de-noised or not, must get a grade against the observed counts. A failure "
    "counts against the claim only if the true intensity would pass 80% of the time.",
    "chaos",
    chaos.wolf_passes,
)

CLAIMS = [claim for claim in list(globals().values()) if isinstance(claim, Claim)]
OF_BENCHMARK = [claim for claim in CLAIMS if claim.chapter == BENCHMARK]
