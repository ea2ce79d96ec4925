"""Each link between the pages leads to a file, and to a heading there."""

import re
import unittest

from support import ROOT
from test_manual import BLOCK


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))
