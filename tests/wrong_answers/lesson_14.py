WRONG = {
    "chunks_with_headings": [
        ("if level < depth", "if level", "as deep"),
        ("' > '.join(above.values())", "[*above.values()][-1]", "all the headings"),
    ],
    "supported": [
        ('.replace(",", "")', "", "commas"),
        ('"" if cited.file == "none" else ', "", "unchecked"),
        (" - numbers_in(run.goal)", "", "from the question"),
    ],
    "fused": [
        ("+= 1", "= 1", "Add the scores"),
        ("most_common()", "most_common()[::-1]", "highest"),
    ],
}
