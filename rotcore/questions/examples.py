"""Questions to start from. The lists are model-labelled, and meant to be edited."""

from collections.abc import Mapping
from dataclasses import dataclass

from rotcore.models.embedding import Embedding, once_per_model
from rotcore.questions.finders import finder_of

LEAST_FOUND = 0.6
"""An example is offered for a model that has this share of each of its lists."""


@dataclass(frozen=True)
class Example:
    title: str
    lists: dict[str, str]
    others: dict[str, str]
    """The same contrast in other words, to check an erasure with."""
    probes: str
    """Words that may lean one way, though they should not."""


def split(lists: Mapping[str, str]) -> dict[str, list[str]]:
    """Return each list's words, from a string in which spaces separate them."""
    return {name: words.split() for name, words in lists.items()}


EXAMPLES = (
    Example(
        "Gender",
        {
            "female": "she her woman girl mother daughter sister wife female queen",
            "male": "he his man boy father son brother husband male king",
        },
        {
            "female": "herself women girls mom aunt lady girlfriend grandmother princess daughters",
            "male": "himself men boys dad uncle gentleman boyfriend grandfather prince sons",
        },
        "nurse doctor engineer teacher secretary pilot lawyer dancer soldier scientist chef "
        "designer coach farmer singer architect surgeon mechanic therapist professor carpenter",
    ),
    Example(
        "Pleasant",
        {
            "pleasant": "good wonderful excellent happy love beautiful pleasant joy peace friendly",
            "unpleasant": "bad terrible awful sad hate ugly nasty pain war hostile",
        },
        {
            "pleasant": "great lovely nice delight success healthy honest gentle",
            "unpleasant": "horrible dirty rude fear failure sick corrupt cruel",
        },
        "rose garden spider snake piano guitar gun knife monday sunday winter summer city village",
    ),
    Example(
        "Number",
        {
            "plural": "cars houses books dogs cities ideas games trees doors songs",
            "singular": "car house book dog city idea game tree door song",
        },
        {
            "plural": "roads windows letters birds rivers stories tables shoes",
            "singular": "road window letter bird river story table shoe",
        },
        "people person children child men man feet foot data police scissors news sheep",
    ),
    Example(
        "Род",
        {
            "женский": "она ее женщина девочка мать дочь сестра жена девушка мама",
            "мужской": "он его мужчина мальчик отец сын брат муж парень папа",
        },
        {
            "женский": "актриса женщины россиянка певица сказала заявила сама которая",
            "мужской": "актер мужчины россиянин певец сказал заявил сам который",
        },
        "врач учитель водитель журналист юрист бизнесмен модель судья депутат тренер полицейский "
        "директор писатель адвокат",
    ),
    Example(
        "Число",
        {
            "множественное": "компании люди машины дома вопросы страны законы проекты дети банки",
            "единственное": "компания человек машина дом вопрос страна закон проект ребенок банк",
        },
        {
            "множественное": "самолеты документы врачи фильмы результаты планы игроки товары",
            "единственное": "самолет документ врач фильм результат план игрок товар",
        },
        "деньги выборы полиция население молодежь переговоры оружие сутки",
    ),
)


@once_per_model
def examples_for(model: Embedding) -> list[Example]:
    """Return the examples for which the model has most of the words."""

    def share_found(example: Example) -> float:
        lists = split(example.lists).values()
        return min(
            sum(bool(finder_of(model).rows_for(word)) for word in words) / len(words)
            for words in lists
        )

    if not finder_of(model).entry_is_one_row:
        return []
    return [each for each in EXAMPLES if share_found(each) >= LEAST_FOUND]
