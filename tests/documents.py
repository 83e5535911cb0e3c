"""One small paper, for tests of what is read from documents."""

from pathlib import Path

import citebench

# Six sentences: the abstract, two of the introduction, two of the method, and one of the results.
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
<fileDesc><titleStmt><title>Fast graph embedding</title></titleStmt></fileDesc>
<profileDesc><abstract><p><s>We speed up LINE.</s></p></abstract></profileDesc>
</teiHeader>
<text><body>
<div><head n="1">Introduction</head><p>
<s>Nets grow <ref type="bibr" target="#b0">[1]</ref>, <ref type="bibr" target="#b1">[2]</ref>.</s>
<s>We propose a method.</s>
</p></div>
<div><head n="2">Our design</head><p>
<s>{cue} <ref type="bibr" target="#b0">[1]</ref>.</s>
<s>LINE is slow, and LINE is large.</s>
</p></div>
<div><head n="3">Results</head><p><s>It works.</s></p></div>
</body><back><listBibl>
<biblStruct xml:id="b0"><analytic><title>LINE: slow graph embedding</title></analytic>
<monogr><imprint><date when="2011"/></imprint></monogr></biblStruct>
<biblStruct xml:id="b1"><analytic><title>Counting trees</title></analytic>
<monogr><imprint><date when="2015"/></imprint></monogr></biblStruct>
<biblStruct xml:id="b2"><analytic><title>Never mentioned</title></analytic></biblStruct>
</listBibl></back></text></TEI>"""


def one_paper(cue="It is inspired by"):
    """The paper, with `cue` before the mention in its method. It is also written to a file."""
    Path("paper.xml").write_text(TEI.format(cue=cue), encoding="utf-8")
    return citebench.open_dataset("paper.xml", holds="documents").corpus


def query_of(documents):
    return citebench.TracingQuery(documents, 2020, lambda: documents)
