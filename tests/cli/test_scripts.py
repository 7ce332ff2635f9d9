"""`scripts/run` and `scripts/setup`, with a stand-in for uv."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# It swallows its input and talks on its output, as apt-get does. `iris` names its checkout, then echoes.
UV = r"""#!/bin/sh
cat >/dev/null
echo "uv $1"
case $1 in
venv) mkdir .venv .venv/bin && ln -s /bin/sh .venv/bin/python ;;
pip) printf '#!/bin/sh\necho "%s"; cat\n' "$PWD" >.venv/bin/iris && chmod +x .venv/bin/iris ;;
esac
"""


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path.resolve() / "Ann's iris"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root)
    (tmp_path / "bin").mkdir()
    for name, text in {"uv": UV, "dpkg-query": "#!/bin/sh\necho install ok installed\n"}.items():
        (tmp_path / "bin" / name).write_text(text)
        (tmp_path / "bin" / name).chmod(0o755)
    return root


def run(checkout, *command):
    env = {"PATH": f"{checkout.parent}/bin:/usr/bin:/bin", "CDPATH": "."}
    return subprocess.run(command, cwd=checkout, env=env, input="typed\n", text=True, capture_output=True)


def test_the_first_run_leaves_input_and_output_to_iris_and_the_second_installs_nothing(checkout):
    first, second = run(checkout, "scripts/run"), run(checkout, "scripts/run")
    assert first.stdout == second.stdout == f"{checkout}\ntyped\n"
    assert "uv pip" in first.stderr and not second.stderr


def test_a_link_to_the_script_runs_iris(checkout):
    (checkout.parent / "bin" / "iris").symlink_to(checkout / "scripts" / "run")
    assert run(checkout, "iris").stdout == f"{checkout}\ntyped\n"


def test_a_moved_checkout_is_set_up_again(checkout):
    run(checkout, "scripts/run")
    moved = checkout.rename(checkout.with_name("moved"))
    assert run(moved, "scripts/run").stdout == f"{moved}\ntyped\n"


def test_a_removed_python_is_replaced(checkout):
    run(checkout, "scripts/run")
    python = checkout / ".venv" / "bin" / "python"
    python.unlink()
    python.symlink_to(checkout / "gone")
    assert run(checkout, "scripts/run").returncode == 0 and python.exists()


def test_a_mistyped_extra_gets_the_list(checkout):
    done = run(checkout, "scripts/setup", "slak")
    assert done.returncode == 2 and "slack" in done.stderr and not (checkout / ".venv").exists()
