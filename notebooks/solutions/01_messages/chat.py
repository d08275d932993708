def chat(model, history, text):
    asked = [*history, {"role": "user", "content": text}]
    return [*asked, model.reply(asked).message]
