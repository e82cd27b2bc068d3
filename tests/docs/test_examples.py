"""The manual's examples work as they are printed. `tests/support/manual.py` says how they are written."""

import csv
import json

import pytest
import yaml

from tests.support.manual import PAGES, Reader, blocks_of

# The tutorials have steps in the browser too, so `tests/browser/tutorials` follows them.
RUNNABLE = [
    page
    for page in PAGES
    if page.parent.name != "tutorials" and any(block.is_run for block in blocks_of(page))
]


def shown(language):
    return [
        block
        for page in PAGES
        for block in blocks_of(page)
        if block.language == language and not block.is_run
    ]


def follow(page, folder):
    with Reader(page, folder) as reader:
        while reader.waiting:
            reader.run()


@pytest.mark.slow
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_a_page_can_be_followed(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.parametrize("block", shown("yaml"), ids=lambda block: block.place)
def test_the_server_takes_each_tree_and_each_list_of_nodes(block, api, project):
    tree = yaml.safe_load(block.text)
    if isinstance(tree, list):
        tree = {"name": "Example", "root": {"name": "Overall", "children": tree}}
    reply = api.post(f"/projects/{project}/trees", json=tree)
    assert reply.status_code == 201, reply.text


def test_no_example_escapes_by_naming_another_language():
    named = {block.language for page in PAGES for block in blocks_of(page) if not block.is_run}
    assert named <= {"", "text", "yaml", "json", "csv", "nginx", "bat", "csharp"}


def test_json_and_csv_are_well_formed():
    for block in shown("json"):
        documents = block.text.replace("}\n{", "},{")
        assert json.loads(f"[{documents}]"), block.place
    for block in shown("csv"):
        assert len({len(row) for row in csv.reader(block.text.splitlines())}) == 1, block.place


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "example", "complaint"),
    [
        ("sh", "false\ntrue", "ended with 1, not 0"),
        ("sh", "curl http://127.0.0.1:8000/api/v1/projects", "ended with 22"),
        ("sh", "echo http://elsewhere.invalid", "names another host"),
        ("console", "$ cat saved.txt\nthree … two", "printed\none and two"),
        ("console", "$ true\n$ echo $?\n1", "ended with 0, not 1"),
        ("python", "print(missing)", "NameError"),
    ],
)
def test_an_example_that_is_wrong_fails_at_its_line(language, example, complaint, tmp_path):
    right = (
        "Save it as `saved.txt`:\n\n```text\none and two\n```\n```console\n$ cat saved.txt\none … two\n```\n"
    )
    (tmp_path / "page.md").write_text(f"{right}```{language}\n{example}\n```\n", encoding="utf-8")
    with pytest.raises(AssertionError, match=rf"(?s)page\.md, line 10.*{complaint}"):
        follow(tmp_path / "page.md", tmp_path)
