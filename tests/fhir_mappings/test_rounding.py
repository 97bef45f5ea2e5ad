"""The quick way to round gives what Python's own does."""

from hypothesis import given
from hypothesis import strategies as st

from fhir_mappings.inputs import without_noise


@given(st.integers(-(10**14), 10**14), st.floats(-0.3, 0.3))
def test_noise_below_a_millionth_is_dropped(millionths, noise):
    value = (millionths + noise) / 1e6
    assert without_noise(value) == round(value, 6) == millionths / 1e6
