"""Whisper's log-mel spectrogram, for a window of any length."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from iris_voice.core.audio import HEARING_RATE, Samples

HOP_SAMPLES = 160
WINDOW_SAMPLES = 30 * HEARING_RATE
WINDOW_COLUMNS = WINDOW_SAMPLES // HOP_SAMPLES

_FFT_SAMPLES = 400
_HANN = np.hanning(_FFT_SAMPLES + 1)[:-1].astype(np.float32)
_RANGE_BELS = 8
_PEAK_BELS = 1.0


def log_mel(samples: Samples, filters: Samples, columns: int) -> Samples:
    """Pad with silence to `columns`. Every clip gets the same peak, so a faint one reads like a loud one."""
    padded = np.pad(samples, (_FFT_SAMPLES // 2, _FFT_SAMPLES))
    spectrum = np.fft.rfft(sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES][:columns] * _HANN)
    # einsum keeps off BLAS, whose threads would go on spinning while the encoder needs the cores.
    power = np.einsum("mf,tf->mt", filters, spectrum.real**2 + spectrum.imag**2)
    bels = np.log10(np.maximum(power, 1e-20))
    mel = np.full((len(filters), columns), -_RANGE_BELS, np.float32)
    mel[:, : bels.shape[1]] = np.maximum(bels - max(bels.max(), -10), -_RANGE_BELS)
    return (mel + np.float32(_PEAK_BELS + 4)) / np.float32(4)
