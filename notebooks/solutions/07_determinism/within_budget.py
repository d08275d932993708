def within_budget(answer, budget):
    too_dear = [pick.id for pick in answer.gifts if pick.price > budget]
    if too_dear:
        return f"These cost more than ${budget}: {', '.join(too_dear)}. Choose others."
    return None
