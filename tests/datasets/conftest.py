import openpyxl
import pytest


@pytest.fixture(autouse=True)
def options_as_flags(monkeypatch):
    monkeypatch.setenv("DTSCORE_CALLER", "command line")


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, or {sheet: rows} as a workbook."""

    def save(content, name="study.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            path = path.with_suffix(".xlsx")
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
