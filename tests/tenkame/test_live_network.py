"""`tenkame serve` with default settings, in a network namespace that stands in for a shop's."""

import subprocess

import pytest

from tests.support.live import Shop

pytestmark = pytest.mark.live
NETWORK = 'ip link set lo up && ip address add 192.168.7.5/24 dev lo && exec "$@"'


def test_other_machines_get_https_and_the_pc_itself_keeps_http(program, tmp_path):
    prefix = [program("unshare"), "--map-root-user", "--net", "sh", "-c", NETWORK, "sh"]
    if subprocess.run([*prefix, program("ip"), "link"], capture_output=True).returncode:
        pytest.skip("a network namespace cannot be made here")
    with Shop(tmp_path / "shop", prefix, server={}) as shop:

        def inside(*command):
            enter = [program("nsenter"), f"-t{shop.process.pid}", "-U", "-n"]
            command = [*enter, "--preserve-credentials", *command]
            return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout

        def get(url, *options):
            return inside(program("curl"), "-sS", "--noproxy", "*", *options, url)

        scheme, host, port = shop.address.split(":")
        assert (scheme, host) == ("https", "//192.168.7.5")
        plain, healthy = f"http://192.168.7.5:{port}", '{"status":"ok"}'
        (root := tmp_path / "root.crt").write_text(get(f"{plain}/trust/tenkame.crt"))
        assert get(f"{plain}/healthz", "-w", "%{redirect_url}") == f"{shop.address}/healthz"
        assert get(f"{shop.address}/healthz") == ""
        assert get(f"{plain}/healthz", "-L", "--cacert", root) == healthy
        assert get(f"http://localhost:{port}/healthz") == healthy
        inside("ip", "address", "add", "192.168.7.99/24", "dev", "lo")  # A new lease.
        assert get(f"https://192.168.7.99:{port}/healthz", "--cacert", root) == healthy
        shop.process.terminate()
        assert shop.process.wait(20) == 0
        assert "Traceback" not in shop.log
