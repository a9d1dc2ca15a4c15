"""Telling when a thread's abuse has jumped above its usual rate.

A binomial test compares the latest comments with the usual rate. It counts comments and not minutes,
so it works alike on a live stream, a quiet forum and a replay at full speed.
"""

from dataclasses import dataclass, field, replace

from scipy.special import bdtrc

from decloak.review.counts import DAY_MS, HOUR_MS
from decloak.review.records import PileOn

WINDOWS = (10, 25, 50, 100, 200)  # latest comments: a short window finds a burst, and a long one a slow rise
WINDOW_MS = 6 * HOUR_MS
FALSE_ALARM = 1e-6  # how unlikely a window must be at the usual rate
LEAST_ABUSIVE = 5
JUMP = 2  # times the usual rate
CALM = 1.5  # times the usual rate, over the longest window, at which a pile-on has ended
CALM_RUN = 100  # so many comments without abuse end one too
LONGEST_MS = 7 * DAY_MS
LOWEST_RATE = 0.01
SITE_PRIOR = 200, 0.02  # comments, and their rate, that stand in for the site's until it has been seen
SITE_WEIGHT = 500  # a thread's own past counts as much as the site's once it has so many comments
SITE_MEMORY = 200_000
THREAD_MEMORY = 20_000


@dataclass(slots=True)
class Tally:
    comments: int = 0
    abusive: int = 0

    def add(self, comments: int, abusive: int, memory: int) -> None:
        """Halving lets the rate follow a change of model or of audience."""
        self.comments += comments
        self.abusive += abusive
        if self.comments > memory:
            self.comments //= 2
            self.abusive //= 2


@dataclass(slots=True)
class Thread:
    name: str
    times: list[int] = field(default_factory=list)  # of the latest comments
    flags: list[int] = field(default_factory=list)  # 1 for each of those that was abusive
    past: Tally = field(default_factory=Tally)  # the earlier comments
    pile_on: PileOn | None = None

    def observe(self, time: int, abusive: bool, site: Tally) -> list[PileOn]:
        """Add a comment. Return the pile-ons that it ended or raised."""
        time = max([time, *self.times[-1:]])  # partitions are not read in step
        changes = []
        if self.pile_on and time - self.pile_on.last_at > WINDOW_MS:
            changes.append(self._end(self.pile_on))
        self._slide(time)
        self.times.append(time)
        self.flags.append(int(abusive))
        if going := self.pile_on:
            self.pile_on = going = replace(
                going, comments=going.comments + 1, abusive=going.abusive + abusive, last_at=time
            )
            if self._has_calmed(going):
                changes.append(self._end(going))
        else:
            site.add(1, abusive, SITE_MEMORY)
            if abusive and (raised := self._jump(site)):
                self.pile_on = raised
                site.comments -= min(raised.comments, site.comments)
                site.abusive -= min(raised.abusive, site.abusive)
                changes.append(raised)
        return changes

    def usual_rate(self, site: Tally) -> float:
        """The thread's own past, drawn towards the rest of the site, which is all that a new thread has."""
        prior_comments, prior_rate = SITE_PRIOR
        comments = max(site.comments - len(self.flags) - self.past.comments, 0)
        abusive = min(max(site.abusive - sum(self.flags) - self.past.abusive, 0), comments)
        elsewhere = (abusive + prior_comments * prior_rate) / (comments + prior_comments)
        own = (self.past.abusive + SITE_WEIGHT * elsewhere) / (self.past.comments + SITE_WEIGHT)
        return max(own, LOWEST_RATE)

    def _slide(self, time: int) -> None:
        while self.times and (len(self.times) >= WINDOWS[-1] or time - self.times[0] > WINDOW_MS):
            left_at, flag = self.times.pop(0), self.flags.pop(0)
            if not self.pile_on or left_at < self.pile_on.first_at:
                self.past.add(1, flag, THREAD_MEMORY)

    def _jump(self, site: Tally) -> PileOn | None:
        if sum(self.flags) < LEAST_ABUSIVE:
            return None
        usual = self.usual_rate(site)
        for size in WINDOWS:
            window = self.flags[-size:]
            comments, abusive = len(window), sum(window)
            enough = abusive >= max(LEAST_ABUSIVE, JUMP * usual * comments)
            if enough and bdtrc(abusive - 1, comments, usual) < FALSE_ALARM:
                since_first = comments - window.index(1)
                return PileOn(
                    thread=self.name,
                    comments=since_first,
                    abusive=abusive,
                    usual_rate=round(usual, 4),
                    first_at=self.times[-since_first],
                    last_at=self.times[-1],
                )
        return None

    def _has_calmed(self, going: PileOn) -> bool:
        if going.last_at - going.first_at > LONGEST_MS:
            return True
        own = self.flags[-going.comments :]
        if len(own) >= CALM_RUN and not any(own[-CALM_RUN:]):
            return True
        return len(own) == WINDOWS[-1] and sum(own) <= CALM * going.usual_rate * len(own)

    def _end(self, going: PileOn) -> PileOn:
        """One pile-on raises the usual rate a little, so a thread that is always rough stops alerting."""
        counted = min(going.comments, WINDOWS[-1])
        self.past.add(counted, round(going.abusive * counted / going.comments), THREAD_MEMORY)
        self.times, self.flags, self.pile_on = [], [], None
        return replace(going, state="ended")


def as_of(pile_on: PileOn, time: int) -> PileOn:
    """A thread that has fallen silent sends no comment that could end its pile-on."""
    return replace(pile_on, state="ended") if time - pile_on.last_at > WINDOW_MS else pile_on
