"""Install and run a private Ollama that holds one small chat model."""

import os
import shutil
import subprocess
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from scripts.stack import process
from scripts.stack.layout import LOOPBACK, StackError, state_folder

MODEL = "smollm2"
WEIGHTS = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODELFILE = Path(__file__).with_name("smollm2.Modelfile")


def program() -> str | None:
    """Return the stack's own Ollama, else the one on PATH, else None."""
    return shutil.which("ollama", path=state_folder() / "ollama/bin") or shutil.which("ollama")


def has_model() -> bool:
    """Say whether the model has been created from the current Modelfile."""
    record = _record()
    return record.is_file() and record.read_bytes() == MODELFILE.read_bytes()


def install() -> None:
    """Install Ollama from conda-forge, unless there is one already."""
    if program():
        return
    if not shutil.which("micromamba"):
        raise StackError(
            "Ollama is missing, and so is micromamba, which could install it. "
            "Put either one on PATH (Ollama: https://ollama.com/download) and run setup again."
        )
    prefix = str(state_folder() / "ollama")
    subprocess.run(
        ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "ollama=*=cpu*"],
        check=True,
    )


def create_model() -> None:
    """Download the weights and quantise them into the stack's models folder."""
    if has_model():
        return
    from huggingface_hub import snapshot_download

    # The 3.4 GB of original weights are of no use once Ollama has its own copy.
    with tempfile.TemporaryDirectory(dir=state_folder()) as scratch:
        try:
            snapshot_download(
                WEIGHTS,
                local_dir=Path(scratch, "weights"),
                allow_patterns=["model.safetensors", "config.json", "*token*.json", "generation*"],
            )
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise StackError(f"Could not download {WEIGHTS}: {error}") from error
        shutil.copy(MODELFILE, Path(scratch, "Modelfile"))
        port = process.free_port()
        with serve(port, state_folder() / "setup.log"):
            created = subprocess.run(
                [str(program()), "create", MODEL, "-q", "q8_0", "-f", "Modelfile"],
                cwd=scratch,
                env={**os.environ, **_variables(port)},
                capture_output=True,
                text=True,
                check=False,
            )
    if created.returncode:
        raise StackError(f"Ollama could not create {MODEL}: {created.stderr[-500:]}")
    shutil.copy(MODELFILE, _record())


def serve(port: int, log: Path) -> AbstractContextManager[None]:
    """Run Ollama on a loopback port for the length of the block."""
    return process.server([str(program()), "serve"], _variables(port), port, log)


def _record() -> Path:
    return state_folder() / "models" / MODELFILE.name


def _variables(port: int) -> dict[str, str]:
    return {
        "OLLAMA_HOST": f"{LOOPBACK}:{port}",
        "OLLAMA_MODELS": str(state_folder() / "models"),
        "OLLAMA_NO_CLOUD": "1",
        # Ollama writes a key pair under HOME; keep it out of the developer's own ~/.ollama.
        "HOME": str(state_folder()),
    }
