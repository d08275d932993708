from pydantic_monty import CollectString, Monty, MontyError


def forgiving(code, functions):
    printed = CollectString(max_bytes=4000)
    limits = {"max_feed_duration_secs": 1, "max_total_sleep_secs": 1, "max_memory": 50_000_000}
    try:
        with Monty(request_timeout=10) as pool, pool.checkout(limits=limits) as session:
            session.feed_run(code, external_lookup=functions, print_callback=printed)
    except MontyError as error:
        return f"{printed.output}{error}"
    return printed.output
