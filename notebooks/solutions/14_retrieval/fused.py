from collections import Counter


def fused(by_keywords, by_meaning):
    scores = Counter()
    for ranking in (by_keywords, by_meaning):
        for place, chunk in enumerate(ranking, 1):
            scores[chunk["file"], chunk["text"]] += 1 / (60 + place)
    return [{"file": file, "text": text} for (file, text), _ in scores.most_common()]
