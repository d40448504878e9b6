"""An MkDocs hook that copies into the site the files outside docs/ that the pages link to.

Pages link to them by their paths in the repository, which work on a git host. In the site they lie under
`repository/`. A Markdown file becomes a page, and so do a source file and the list of a folder's files.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
LANGUAGES = {".c": "c", ".jinja": "jinja", ".py": "python", ".toml": "toml"}
# A code block is matched too, so that what looks like a link inside it is left alone.
CODE_OR_LINK = re.compile(r"^(`{3,}).*?^\1|(?<=\]\()(?P<path>[^)#:\s]+)(?=[)#])", re.M | re.S)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add each file that links lead to, and make those links point to its place in the site."""
    waiting = [DOCS / file.src_uri for file in files.documentation_pages()]
    found = set(waiting)
    while waiting:
        path = waiting.pop()
        uri = _site_uri(path)
        content, targets = _with_site_links(_markdown(path), path) if uri.endswith(".md") else (path.read_bytes(), [])
        if path.is_relative_to(DOCS):
            files.src_uris[uri].content_string = content
        else:
            files.append(File.generated(config, uri, content=content, inclusion=InclusionLevel.NOT_IN_NAV))
        waiting += (new := {target for target in targets if not target.is_relative_to(DOCS)} - found)
        found |= new
    return files


def _site_uri(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    ending = "/files.md" if path.is_dir() else ".md" if path.suffix in LANGUAGES else ""
    return f"repository/{path.relative_to(ROOT).as_posix()}{ending}"


def _markdown(path: Path) -> str:
    """Return the page that shows a Markdown file, a source file or a folder."""
    title = f"---\nsearch: {{exclude: true}}\n---\n# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if not re.match(r"\.|__pycache__|.*\.egg-info", each.name))
        return title + "".join(f"- [`{name}`]({name})\n" for name in names)
    text = path.read_text(encoding="utf-8")
    return text if path.suffix == ".md" else f"{title}````{LANGUAGES[path.suffix]}\n{text}\n````\n"


def _with_site_links(markdown: str, source: Path) -> tuple[str, list[Path]]:
    """Return a page with its links rewritten for the site, and the files that they lead to."""
    folder, targets = source if source.is_dir() else source.parent, []

    def rewritten(match: re.Match[str]) -> str:
        if not match["path"] or not (target := (folder / match["path"]).resolve()).exists():
            return match[0]  # MkDocs reports a broken link
        targets.append(target)
        return Path(os.path.relpath(_site_uri(target), Path(_site_uri(source)).parent)).as_posix()

    return CODE_OR_LINK.sub(rewritten, markdown), targets
