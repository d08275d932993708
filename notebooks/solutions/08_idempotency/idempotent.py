def idempotent(charge):
    seen = {}

    def safe_charge(key, amount):
        if key is None:
            return charge(amount)
        if key not in seen:
            seen[key] = amount, charge(amount)
        first_amount, result = seen[key]
        if amount != first_amount:
            raise ValueError("This key was first used with another amount.")
        return result

    return safe_charge
