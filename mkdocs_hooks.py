"""What MkDocs needs to know about this repository to build the site.

Links are written so that they work in the repository. In the site, README.md is the home page, and
any other file or folder outside docs/ is shown as a page under source/.
"""

import ast
import os
import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent
DOCS = ROOT / "docs"
_CODE_OR_LINK = re.compile(r"```.*?```|(?<=\]\()(?!https?:)([^)#\s]+)", re.DOTALL)
_COMMENT = re.compile(r"  # (?:noqa: \w+ +)?(.+)")


class FieldComments(griffe.Extension):
    """In the API reference, the comment after a field of a class is that field's docstring."""

    def on_attribute_instance(self, *, node: Any, attr: griffe.Attribute, **_: Any) -> None:
        is_field = isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)
        if is_field and (comment := _COMMENT.search(attr.lines[-1])):
            attr.docstring = griffe.Docstring(comment[1], parent=attr)


def _address(path: Path) -> str:
    """Where a file of the repository is in the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    name = path.relative_to(ROOT).as_posix().lstrip(".")  # MkDocs leaves out hidden files
    return f"source/{name.removesuffix('.md')}.md"


def _markdown(path: Path) -> str:
    title = f"# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        shown = sorted(each for each in path.rglob("*") if each.suffix in (".py", ".toml", ".md"))
        names = [each.relative_to(path) for each in shown if "build" not in each.parts[-4:]]
        return title + "".join(f"- [`{name}`]({path.name}/{name.as_posix()})\n" for name in names)
    text = path.read_text(encoding="utf-8")
    return text if path.suffix == ".md" else f"{title}````{path.suffix[1:]}\n{text}````\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    waiting = [ROOT / "README.md", *DOCS.rglob("*.md")]
    for page in waiting:  # which grows as links are followed

        def in_site(link: re.Match[str], page: Path = page) -> str:
            target = (page.parent / (link[1] or "")).resolve()
            if link[1] is None or not target.exists():  # MkDocs reports the broken ones
                return link[0]
            if not target.is_relative_to(DOCS) and target not in waiting:
                waiting.append(target)
            return Path(os.path.relpath(_address(target), Path(_address(page)).parent)).as_posix()

        text = _CODE_OR_LINK.sub(in_site, _markdown(page))
        if file := files.get_file_from_path(_address(page)):
            file.content_string = text
        else:
            files.append(File.generated(config, _address(page), content=text))
    return files
