import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "export").write_bytes(text.encode(encoding))
        return str(tmp_path / "export")

    return save
