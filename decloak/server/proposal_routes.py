"""The routes on which moderators accept and reject proposals for the lexicon."""

from typing import Any

from aiohttp import web
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from decloak.proposals import Proposal
from decloak.review import proposals
from decloak.review.proposals import State
from decloak.server.bodies import read_fields, read_query, respond
from decloak.server.errors import Refusal
from decloak.server.guards import MODERATOR
from decloak.server.services import Services
from lexicons import editing
from lexicons.lexicon import NEUTRAL, LexiconError
from pipeline.errors import BadRecord


class ProposalsQuery(BaseModel):
    state: State = "pending"
    limit: int = Field(default=100, ge=1, le=500)


class ProposalChoice(BaseModel):
    """The last three fields say how an accepted word is listed. Without `word`, the proposed one is taken."""

    state: State
    word: str | None = Field(default=None, max_length=200)
    category: str = Field(default="insult", max_length=200)
    severity: int = Field(default=2, ge=1, le=3)


def _shown(proposal: Proposal, state: State) -> dict[str, Any]:
    return {"proposal": proposals.key_of(proposal), "state": state, **proposal.to_dict()}


class ProposalRoutes:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._sources = services.settings.lexicon

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/v1/proposals", self.listed), web.post("/v1/proposals/{proposal}", self.decide)]

    async def listed(self, request: web.Request) -> web.Response:
        query, path = read_query(request, ProposalsQuery), editing.site_list(self._sources)
        found = await self._services.require_store().read(proposals.listed, query.state, query.limit)
        return respond(
            {"lexicon": path and path.name, "proposals": [_shown(each, query.state) for each in found]}
        )

    async def decide(self, request: web.Request) -> web.Response:
        choice, moderator = await read_fields(request, ProposalChoice), MODERATOR.get()

        def decide(connection: Connection) -> Proposal:
            proposal, changed = proposals.decide(
                connection, request.match_info["proposal"], choice.state, moderator
            )
            # In the transaction, so that servers take turns at the file, and a failure undoes the decision.
            if changed and choice.state == "accepted":
                self._write(proposal, choice)
            return proposal

        return respond(_shown(await self._services.require_store().write(decide), choice.state))

    def _write(self, proposal: Proposal, choice: ProposalChoice) -> None:
        if editing.site_list(self._sources) is None:
            raise Refusal(409, "no_lexicon", "give the server a list of your own, as the last --lexicon")
        word = choice.word if "word" in choice.model_fields_set else proposal.word
        severity = 0 if choice.category == NEUTRAL else choice.severity
        try:
            if proposal.kind == "allow":
                editing.add_allow_phrase(self._sources, proposal.surface)
            else:
                editing.add_word(
                    self._sources, proposal.surface, word and word.strip(), choice.category, severity
                )
        except LexiconError as error:
            raise Refusal(409, "lexicon_not_written", str(error)) from None
        except ValueError as error:
            raise BadRecord("bad_record", str(error)) from None
