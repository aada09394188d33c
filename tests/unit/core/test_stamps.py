import pytest

from hashbench.core.stamps import source_stamp


@pytest.mark.parametrize(
    ("name", "content", "counts"),
    [
        ("kept/a.py", b"x = 1\r\n", False),
        ("kept/a.py", b"x = 2\n", True),
        ("kept/deeper/b.py", b"", True),
        ("page.html", b"", True),
        ("kept/notes.txt", b"x", False),
        ("left/c.py", b"x", False),
    ],
)
def test_a_stamp_follows_the_matching_files_but_not_their_line_ends(tmp_path, name, content, counts):
    def stamp_with(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return source_stamp(tmp_path, "**/*.py", "*.html", without=["left"])

    assert (stamp_with("kept/a.py", b"x = 1\n") != stamp_with(name, content)) == counts
