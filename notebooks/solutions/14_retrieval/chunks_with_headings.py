import re


def chunks_with_headings(text):
    chunks, above = [], {}
    for block in re.split(r"\n\s*\n", text.strip()):
        if depth := len(block) - len(block.lstrip("#")):
            above = {level: heading for level, heading in above.items() if level < depth}
            above[depth] = block.lstrip("# ")
        else:
            chunks.append(f"{' > '.join(above.values())}. {block}")
    return chunks
