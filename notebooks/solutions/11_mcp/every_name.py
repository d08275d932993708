def every_name(ask):
    pages = [ask("tools/list")]
    while pages[-1].get("nextCursor") is not None:
        pages.append(ask("tools/list", cursor=pages[-1]["nextCursor"]))
    return [listed["name"] for page in pages for listed in page["tools"]]
