def only_the_manager(call):
    return call.arguments["to"].lower() == "manager@example.com"
