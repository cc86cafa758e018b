"""How far a right result may be from NumPy's, found by disturbing each step."""
from generator import NUMPY_REFUSALS
from oracle import differences, np, results_by_numpy

EXACT = """where minimum maximum fmin fmax clip min max take real imag conj USub UAdd floor ceil
    trunc rint round fabs copysign reshape transpose flip roll pad concatenate stack
    take_along_axis""".split()
SUMS = "sum mean dot vdot cumsum prod cumprod var std".split()


def rounded_otherwise(text, values, seed):
    """NumPy's results, had each step rounded some other way or left the sign of a zero open."""
    rng = np.random.default_rng(seed)

    def disturb(name, value):
        if value.dtype.kind not in "fc":
            return value
        noise = rng.choice([-1, 1], (2, *value.shape)) * rng.uniform(1, 3, (2, *value.shape))
        if value.dtype.kind == "c":
            noise = noise[0] + 1j * noise[1]
            # Libraries differ on which parts of a result are infinite and which are NaN.
            value = np.where(np.isfinite(value), value, noise).astype(value.dtype)
        else:
            noise = noise[0]
        if name in EXACT:
            return np.where(value == 0, 0 * noise, value).astype(value.dtype)
        error = abs(value) * np.finfo(value.dtype).eps * (8 if name in SUMS else 1) * noise
        return np.where(np.isfinite(value), value + error, value).astype(value.dtype)

    inputs = {name: disturb("", value) if isinstance(value, np.ndarray) and seed % 2 else value
              for name, value in values.items()}
    return results_by_numpy(text, inputs, disturb)


def leeway(text, values, results):
    """How far rounding moves each element; infinite where it decides the element altogether."""
    spreads = [np.zeros(wanted.shape) for wanted in results]
    for seed in range(16):
        try:
            others = rounded_otherwise(text, values, seed)
        except NUMPY_REFUSALS:
            return [spread + np.inf for spread in spreads]
        for spread, other, wanted in zip(spreads, others, results):
            gap = abs(other.astype(complex) - wanted) if wanted.dtype.kind in "fc" else np.inf
            gap = np.where(np.isnan(gap), np.inf, gap)
            np.maximum(spread, np.where(differences(other, wanted, 0), gap, 0), out=spread)
    return [4 * spread for spread in spreads]
