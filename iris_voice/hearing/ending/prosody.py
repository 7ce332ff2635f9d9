"""Hears whether a voice has come down, as it does at the end of a statement."""

import numpy as np

from iris_voice.core.audio import HEARING_RATE, Samples

_RATE = HEARING_RATE // 2
_WINDOW, _HOP = _RATE // 25, _RATE // 100
_LAGS = np.arange(_RATE // 400, _RATE // 60)
_TAPER = np.hanning(_WINDOW)
_TAPER_CORRELATION = np.correlate(_TAPER, _TAPER, "full")[_WINDOW - 1 :]
_SPAN_S = 3
_END_FRAMES = 8
_LAST_SYLLABLE_FRAMES = 25
_AUDIBLE_DB = 25
_FADED_DB = 3
_LOW_SHARE = 0.3


def voice_up(samples: Samples) -> bool:
    """True when the last syllable is neither low for this speaker nor quieter than the rest."""
    recent = samples[-_SPAN_S * HEARING_RATE :]
    halved = recent[: len(recent) // 2 * 2].reshape(-1, 2).mean(axis=1)
    if len(halved) < _WINDOW:
        return False
    frames = np.lib.stride_tricks.sliding_window_view(halved, _WINDOW)[::_HOP]
    spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * _TAPER, 2 * _WINDOW)
    correlation = np.fft.irfft(np.abs(spectra) ** 2)
    energy = correlation[:, 0] + 1e-12
    periodicity = (
        correlation[:, _LAGS] / energy[:, None] * (_TAPER_CORRELATION[0] / _TAPER_CORRELATION[_LAGS])
    )
    # The slight preference for short lags keeps the pitch from being read an octave low.
    periods = (periodicity - 0.03 * np.log2(_LAGS)).argmax(axis=1)
    level_db = 10 * np.log10(energy)
    loud_db = np.percentile(level_db, 95)
    audible = level_db > loud_db - _AUDIBLE_DB
    voiced = periods[audible & (periodicity.max(axis=1) > 0.6)]
    if len(voiced) < 3 * _END_FRAMES:
        return False
    lower_than_end = float((voiced > np.median(voiced[-_END_FRAMES:])).mean())
    faded = level_db[audible][-_LAST_SYLLABLE_FRAMES:].max() < loud_db - _FADED_DB
    return lower_than_end > _LOW_SHARE and not faded
