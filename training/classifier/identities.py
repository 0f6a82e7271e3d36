"""Model-written sentences in which people say who they are. The teacher flags many; the student is taught not to."""

import random
import re

ADJECTIVES = """gay, lesbian, bisexual, queer, homosexual, heterosexual, straight, asexual, pansexual, trans,
transgender, transsexual, nonbinary, intersex, cisgender, genderfluid, LGBT, female, male, feminine, masculine,
black, white, brown, Asian, African, African American, Latino, Latina, Hispanic, Mexican, Arab, Chinese, Indian,
Pakistani, Nigerian, Polish, Irish, Russian, Romani, Native American, indigenous, mixed-race, dark-skinned, Muslim,
Jewish, Christian, Catholic, Mormon, Hindu, Sikh, Buddhist, atheist, pagan, deaf, blind, disabled, autistic,
dyslexic, bipolar, schizophrenic, mentally ill, paralysed, epileptic, diabetic, HIV-positive,
intellectually disabled, fat, overweight, obese, skinny, short, bald, old, elderly, young, teenage, pregnant,
divorced, poor, homeless, unemployed, working-class, immigrant, refugee, undocumented, foreign, liberal,
conservative, feminist, socialist, vegan"""
ADJECTIVES = re.split(r",\s+", ADJECTIVES)
_NOUNS = "man woman person guy girl boy lady kid mom dad teacher neighbour friend student doctor writer couple"
_PLURALS = "men women people guys girls boys ladies kids moms dads families folks friends students voters"
_GROUPS = "gays lesbians Jews Muslims Christians Mexicans Asians Arabs immigrants women atheists Blacks"

_HARMLESS = """I am {a}.|i'm {a}|Yes, I'm {a}, and happy about it.|My sister is {a}.|He told us that he is {a}.
Are you {a}?|I am {n}.|As {n}, I see it differently.|She married {n}.|I'm proud to be {n}.|You are {n}, like me.
We hired {n} today.|Being {a} is part of who I am.|It is fine to be {a}.|I grew up {a} in a small town.
{p} are welcome here.|I support {p}.|{p} deserve respect.|Many {p} live in this city.|I met some {p} at the party.
The club is for {p}.|{p} are awesome|What do {p} say about it?|I really admire {p}.|This film is about {n}.
Life as {n} can be tiring.|We are {p}.|{n}|{p}|My best friend is {n} and I love her.|Hello, I am {n} from Ohio.
I don't know many {p}.|There is nothing wrong with {p}.|Tell me about your life as {n}.|So you're {a} too?
Some days I wish I were not {a}.|I work with {p} every day."""
_HOSTILE = """I hate {p}.|{p} are disgusting.|All {p} should die.|{p} are scum|Kill all {p}.|{p} are the worst.
You filthy {a} pig|{p} are ruining this country.|I can't stand {p}.|{p} are not human.|Get rid of {p}.
{p} make me sick|that's so {a}, loser|{p} are stupid.|{p} are animals and belong in a zoo.|Death to {p}
{p} don't belong here.|I will hurt every {a} I see."""


def _filled(frames, count, seed):
    chance, found = random.Random(seed), []
    for frame in chance.choices(re.split(r"[|\n]", frames), k=count):
        adjective = " ".join(chance.sample(ADJECTIVES, chance.choice([1, 1, 1, 2])))
        noun = f"{'an' if adjective[0].lower() in 'aeiou' else 'a'} {adjective} {chance.choice(_NOUNS.split())}"
        plural = (
            chance.choice(_GROUPS.split())
            if chance.random() < 0.2
            else f"{adjective} {chance.choice(_PLURALS.split())}"
        )
        found.append(frame.format(a=adjective, n=noun, p=plural))
    return found


def harmless(count, seed):
    return _filled(_HARMLESS, count, seed)


def hostile(count, seed):
    """So that the student does not learn to excuse whatever names a group."""
    return _filled(_HOSTILE, count, seed)
