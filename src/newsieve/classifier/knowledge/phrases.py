"""The English words that a repost may add or drop, and those that turn it into a denial."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These may come and go anywhere.
FILLER = _words(
    """a an the that this some really actually just very literally totally basically seriously
    honestly truly definitely absolutely indeed simply so quite now also even still already
    officially like well clearly obviously certainly recently finally completely essentially frankly
    apparently reportedly allegedly evidently currently today then anyway um uh oh ok okay btw fyi
    omg omfg wow whoa woah wtf yikes smh ugh damn lol"""
)

AUXILIARIES = _words("is are was were has have had do does did")

# These may be dropped, as headlines do, but not exchanged: "voted for" is not "voted on".
GLUE = AUXILIARIES | _words("be been being of to in on at for with and as its his her their it")

# An exclamation before or after a claim is made of these. Any other word might be a denial.
EXCLAIMING = (FILLER | GLUE) | _words(
    """about again alarming alert all amazing america americans angry anyone appalling astonishing
    attention aware awesome awful before believe beware big bombshell boom breaking by can careful
    caution check christ confirmed copy could cow crap crazy dang danger dear delete deleted
    developing disgrace disgraceful disgusting disturbing everybody everyone everywhere exclusive
    explosive exposed eyes fact family far flash folks forward friends from fuck geez get
    gets go god going golly good goodness gosh gracious great grief guess guys happening head heads
    hear heartbreaking hell hello here here's hey hide hiding holy horrible horrific horrifying hot
    how huge i i'm important incredible info insane it's jeez jesus know knew latest leaked learned
    let let's listen live look lord madness major make massive me media mind blown blowing moly more
    must my need needs new news newsflash notice open our out outrage outrageous pass
    paste patriots people please pls plz ppl proof psa read repost report retweet revealed
    rt sad scandal scary see seen shame shameful share shared sheeple shit shocked shocker
    shocking sick sickening sink speechless spread story stunning sweet tell terrible terrifying
    that's there they thing think tragic trending truth u unacceptable unbelievable unreal up
    update urgent us via viral wait wake want warning watch we what what's whoah wide wild word
    world wowza y'all yo you your"""
)

# These need no punctuation after them, for an emoji or a new line often stands in its place.
ALARMS = "breaking(?: news)?|urgent|alert|warning|attention|shocking|unbelievable|bombshell|psa"

# Negations that only add emphasis.
EMPHASIS = re.compile(r"\b(?:can'?t|cannot|won'?t|will not) believe\b|\bdon'?t want\b|\bno joke\b")

NEGATION = re.compile(r"\b(?:not|no|never|cannot|nobody|none|nothing|neither|nor)\b|n't\b")

# How people and reports say that something is untrue. Hashtags run their words together.
DEBUNKING = re.compile(
    r"fake|hoax|false|debunk|fact.?check|mislead|[md]isinfo|untrue|baseless|unfounded|unproven"
    r"|bogus|fabricat|doctored|photoshop|miscaption|satir|parody|rumou?r|snopes|politifact|nonsense"
    r"|bullshit|no.?evidence|(?:not|n't).?(?:true|real)|\b(?:myths?|den(?:y|ies|ied)|refut\w+)\b"
    r"|^(?:no|nope),|\b(?:yalan|sahte|asilsiz)"
)
DOUBTING_TAG = re.compile(r"^(?:no$|nope|not|never|lie|liar|bs$|jk$)|myth|wrong|joke|sarcas|scam")
DOUBTING_EMOJI = re.compile("[❌❎✖🚫❓❔⁉🤥🙄🤔]")
