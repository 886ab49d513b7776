"""Ray starts only in a network namespace, so its tests are in `ray_scenarios.py` and run there."""

import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="Ray starts only in a Linux network namespace")
def test_the_scenarios_pass_on_a_cluster_of_two_nodes():
    import ray_cluster

    if why := ray_cluster.obstacle():
        pytest.skip(f"Ray starts only in a network namespace, and none can be made: {why}")
    scenarios = Path(__file__).with_name("ray_scenarios.py")
    options = "-qx", "--tb=short", "-p", "no:cacheprovider"
    assert ray_cluster.isolated("-m", "pytest", *options, scenarios, timeout=300).returncode == 0
