"""A gift agent's answer, as cards."""

from markupsafe import Markup
from pydantic import ValidationError

from agentlib import Run, ask_user
from agentlib.scenarios.gifts import GiftList, Pick
from agentlib.scenarios.gifts.catalogue import catalogue
from agentlib.views import html
from agentlib.views.html import Html, bold, card, clip, join, note, prose, tag
from agentlib.views.stepper import Stepper


def gift_cards(answer: Run | GiftList) -> Html:
    """A run's gifts, or why it has none."""
    if isinstance(answer, GiftList):
        return cards(answer, "The catalogue is invented.")
    if (call := answer.waiting_for) and call.name == ask_user.name:
        return no_cards("The run is waiting for an answer", str(call.arguments["question"]))
    if answer.answer is None:
        return no_cards("No answer", str(answer.reason))
    try:
        gifts = GiftList.model_validate_json(answer.answer)
    except ValidationError:
        return no_cards("The answer is not a list of gifts", answer.answer)
    return cards(gifts, f"The catalogue is invented. Chosen by the {answer.model}.")


def no_cards(title: str, text: str) -> Html:
    return Html(card(html.ORANGE, bold(title), prose(text, 1200)), f"{title}: {text}")


def cards(answer: GiftList, source: str) -> Html:
    links = {gift.id: gift.link for gift in catalogue().values()}
    layout = "display:grid;grid-template-columns:repeat(auto-fill,minmax(210px,1fr));gap:0 8px"
    shown = (gift_card(pick, links.get(pick.id)) for pick in answer.gifts)
    remark = card(html.ORANGE, bold("Note"), prose(answer.note, 1200)) if answer.note else ""
    titles = ", ".join(pick.title for pick in answer.gifts) or "none"
    markup = join([tag("div", *shown, style=layout, role="list"), remark, note(source)])
    return Html(markup, f"Gifts: {titles}. {answer.note}".strip())


def gift_card(pick: Pick, real_link: str | None) -> Markup:
    """A link that a model wrote can be clicked only if it is the catalogue's own."""
    if pick.link == real_link:
        style = "color:var(--jp-content-link-color,inherit);text-decoration:underline"
        link = tag("a", real_link, href=real_link, target="_blank", rel="noreferrer", style=style)
    else:
        link = join([bold("Not a catalogue link: "), clip(pick.link, 200)])
    facts = tag("div", f"${pick.price:,.2f} · score {pick.score:g}")
    parts = [bold(clip(pick.title, 120)), facts, prose(pick.reason, 400), note(link)]
    shown = card(html.GREEN, *parts, style="flex:1;overflow-wrap:anywhere")
    return tag("div", shown, role="listitem", style="display:flex")


class GiftStepper(Stepper):
    """The stepper, with the cards in place of the final JSON."""

    def current_card(self, *advice: Markup) -> Markup:
        if self.run.status == "done" and self.position == len(self.run.events):
            return gift_cards(self.run).markup
        return super().current_card(*advice)
