def rationed(functions, most):
    left = most

    def counted(function):
        def inside(*args, **kwargs):
            nonlocal left
            if left == 0:
                raise RuntimeError(f"A program may make {most} calls.")
            left -= 1
            return function(*args, **kwargs)

        return inside

    return {name: counted(function) for name, function in functions.items()}
