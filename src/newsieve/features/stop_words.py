"""Words that belong to no topic."""

from newsieve.features.text import fold

_ENGLISH = """
a an the this that these those some any each every all both few more most other such no nor not
only own same so than too very just also even still ever again once here there now then
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
who whom whose which what when where why how
am is are was were be been being have has had having do does did doing
can cannot could may might must shall should will would
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll
they're they've they'd they'll isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't
didn't can't couldn't won't wouldn't shouldn't mustn't ain't
and but or if because as until while though although whether
of at by for with without within about against between into onto through during before after
above below to from up down in out on off over under further via per amid amp 000
"""

_TURKISH = """
bir bu şu o bunu bunun buna bunlar şunu onu onun ona onlar onların ben benim bana beni sen senin
sana seni biz bizim bize bizi siz sizin size sizi kendi kendisi her hiç hep tüm bütün bazı birkaç
şey çok az daha en pek ne neden nasıl niçin niye nerede kim hangi kaç mı mi mu mü
ve veya ya yahut ile ama fakat ancak çünkü eğer ise ki de da hem bile dahi yani oysa
için gibi kadar göre karşı sonra önce beri rağmen üzere diye dolayı ilgili
olan olarak oldu olduğu olduğunu olur olacak olmak olsun etti eden ettiği etmek
var yok değil idi imiş artık yine zaten sadece böyle şöyle öyle işte
"""

ENGLISH = frozenset(_ENGLISH.split())
TURKISH = frozenset(map(fold, _TURKISH.split()))
