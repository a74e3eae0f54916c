import os
from types import SimpleNamespace

T = SimpleNamespace(
    thrift=1.0,
    thrift_low=0.4,
    in_place=0.8,
    only=0.5,
    lift=0.4,
    growth_low=1.3,
    growth_high=1.8,
    first=3,
    gain=3,
    gain_share=0.01,
    slice_base=1500,
    slice_token=8,
    slice_size=30,
    school_heat=2.0,
    cold=1.0,
    hot=4.0,
    excuse=0.5,
    budget=6e6,
    alternatives=4,
    leaves=48,
    memory=8000,
    evidence=4000,
    batch=5000,
    invalid=500,
    oracle_invalid=120,
    oracle_valid=1.0,
    patience=12,
    graduates=16,
    confirm=4,
    cross=0.5,
    kick=4,
    power=0.5,
    thin=3,
)
for pair in os.environ.get("TUNE", "").split():
    k, v = pair.split("=")
    assert hasattr(T, k), k
    setattr(T, k, eval(v))
