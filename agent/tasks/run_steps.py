"""The steps of a runner's run. Each begins from what is stored, can be repeated after a kill, and stores the next."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace

from dawnpost.agent.tasks import run_faults, run_task
from dawnpost.core import markup
from dawnpost.core.checks import Attached, CheckResult, all_passed
from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput, Phrase, Refused
from dawnpost.core.people import Actor
from dawnpost.core.settings.agents import Runner
from dawnpost.core.ticket_runs import TicketRun, terms
from dawnpost.core.tickets import TEXT_LIMIT, Ticket, TicketEvent
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks, closing, run_messages, run_outputs, runs
from dawnpost.desk.tickets.changes import apply, get, move_within, post
from dawnpost.plugins import worktrees
from dawnpost.plugins.processes.agents import Agent
from dawnpost.plugins.relocation import Relocation
from dawnpost.plugins.worktrees import Remote, Store
from dawnpost.state import ledger, ticket_runs, tickets
from dawnpost.state.disk import Busy
from dawnpost.state.sql import Sql

MOST_REBASES = 5
FIRST_RECHECK = timedelta(seconds=2)

ServeTools = Callable[[Desk, TicketRun], AbstractAsyncContextManager[dict[str, str]]]
"""Serves the desk's MCP tools for one attempt. Gives the paths `mcp` and `mcp_config`, or none without the extra."""


async def fail(desk: Desk, run: TicketRun, faults: Sequence[Phrase]) -> None:
    """Ends a run, blocks its ticket with the reason, and tells its owner."""
    async with desk.db.transaction() as sql:
        run = await runs.end(desk, sql, replace(run, faults=tuple(faults)), "failed")
        if (ticket := await ticket_runs.ticket_of(sql, run)) and ticket.active:
            said = " ".join(map(desk.texts.plain_phrase, faults))
            reason = markup.shorten(run_outputs.masked(desk, said), TEXT_LIMIT)
            notice = run_messages.notice(desk, run, ticket)
            await move_within(desk, sql, Actor(run.actor, agent=run.agent), ticket, "block", reason, notice=notice)


@dataclass
class Steps:
    desk: Desk
    run: TicketRun
    runner: Runner
    ticket: Ticket
    serve_tools: ServeTools

    @property
    def _worktree(self) -> Path:
        return self.run.worktree(self.desk.settings.data_dir)

    @property
    def _copy(self) -> Path:
        return self.run.checked_folder(self.desk.settings.data_dir)

    @property
    def _actor(self) -> Actor:
        return Actor(self.run.actor, is_owner=True)

    @property
    def _message(self) -> str:
        """The commit's message. More people may read the repository than a private ticket."""
        title = "" if self.ticket.audience else run_outputs.masked(self.desk, self.ticket.title)
        return self.desk.texts.plain("runners.commit", title=title, run=self.run) + "\n"

    async def _store(self) -> Store:
        store = Store(self._worktree.with_name("git"), await Remote.of(self.runner))
        store.drop_locks()
        return store

    async def _save(self, run: TicketRun) -> None:
        async with self.desk.db.transaction() as sql:
            self.run = await runs.save(self.desk, sql, run)

    async def _ticket_now(self, sql: Sql) -> Ticket:
        return await get(self.desk, self._actor, self.ticket.id, sql)

    async def held(self) -> bool:
        """Holds the run, and says so, if an owner must first read the ticket."""
        desk = self.desk
        if not await runs.must_hold(desk, desk.db.read, self.run, self.ticket):
            return False
        async with desk.db.transaction() as sql:
            run = await runs.save(desk, sql, replace(self.run, held=True))
            await post(desk, sql, self.ticket, run_messages.notice(desk, run, self.ticket))
        return True

    async def prepare(self) -> None:
        run, runner = self.run, self.runner
        self._worktree.parent.parent.mkdir(mode=0o700, exist_ok=True)
        self._worktree.mkdir(parents=True, exist_ok=True)
        if run.repository:
            store = await self._store()
            default, tips = await store.remote.branches(runner.base)
            branch = runner.branch_for(run.ticket) or default
            run = replace(run, branch=branch, base=await store.create(branch if branch in tips else default))
        await self._save(replace(run, step="work"))

    async def work(self) -> None:
        desk, run = self.desk, self.run
        if run.repository:
            await self._bring_worktree_to_base()
        agent = Agent(self.runner, self._worktree)
        async with self.serve_tools(desk, run) as tools:
            task = await run_task.text(desk, run, self.runner, self.ticket, tools=bool(tools))
            if await self.held():  # Asked after the task was made, so that nothing slips in between.
                return None
            command, env = self._invocation(tools)
            async with run_outputs.logging(desk, run, self.ticket, lambda: agent.log):
                ended = await agent.run(command, env, task)
        if isinstance(ended, Phrase):
            await self._keep_drafts()
            return await self._send_back([ended])
        last = markup.shorten(run_outputs.masked(desk, agent.log.strip()[-2000:]).rpartition("\n")[2], 200)
        faults = [Phrase.of("runners.fault.exit", status=ended, last=last)] if ended else []
        return await self._save(replace(run, step="check", commit_hash="", approved=False, faults=tuple(faults)))

    async def _bring_worktree_to_base(self) -> None:
        """Makes the worktree at first, and again from the rebased commit. Otherwise it stays as the agent left it."""
        run, mark = self.run, self._worktree.with_name("base")
        if not (mark.exists() and mark.read_text() == run.base and self._worktree.is_dir()):
            await (await self._store()).check_out(self._worktree, run.commit_hash or run.base, run.branch)
            await worktrees.copy_ignored(self.runner, self._worktree)
            mark.write_text(run.base)

    def _invocation(self, tools: dict[str, str]) -> tuple[list[str], dict[str, str]]:
        runner = self.runner

        def filled(text: str) -> str:
            for name in ("mcp", "mcp_config"):
                if f"{{{name}}}" in text:
                    if not tools:
                        raise BadInput("agents.no_extra", extra="mcp")
                    text = text.replace(f"{{{name}}}", tools[name])
            return text

        place = Relocation(runner.repository, self._worktree)
        command = place.command(runner.command, self.desk.settings.path.parent, keep_untracked=True)
        own = {"DAWNPOST_TICKET": str(self.ticket.id), **{f"DAWNPOST_{name.upper()}": tools[name] for name in tools}}
        return list(map(filled, command)), own | {name: filled(value.reveal()) for name, value in runner.env.items()}

    async def _keep_drafts(self) -> tuple[int, list[str]]:
        """Stores what is in a scratch folder. Gives how many files that was, and the names of those left out."""
        if self.run.repository:
            return 0, []
        files, left = await asyncio.to_thread(run_outputs.drafts_in, self.desk, self._worktree)
        async with self.desk.db.transaction() as sql:
            for file in files:
                await run_outputs.keep(self.desk, sql, self.run, await self._ticket_now(sql), file)
        return len(files), left

    async def _send_back(self, faults: Sequence[Phrase]) -> None:
        run = replace(self.run, step="work", approved=False, faults=tuple(faults))
        if run.attempt >= self.runner.attempts:
            return await fail(self.desk, run, [Phrase.of("runners.out_of_attempts", count=run.attempt), *faults])
        why = run_outputs.masked(self.desk, " ".join(map(self.desk.texts.plain_phrase, faults)))
        detail = {"attempt": run.attempt, "text": markup.shorten(why, TEXT_LIMIT)}
        async with self.desk.db.transaction() as sql:  # Its thread has this in the run's message.
            await runs.save(self.desk, sql, replace(run, attempt=run.attempt + 1))
            await tickets.record(
                sql, run.ticket, TicketEvent(self.desk.now(), run.actor, "run_retry", detail, run.agent)
            )
        return None

    async def check(self) -> None:
        desk, ticket = self.desk, self.ticket
        exit_fault, notes = list(self.run.faults), []
        if self.run.repository:
            try:
                faults = await self._commit()
            except worktrees.Uncommittable as problem:
                faults = [problem.phrase]
            if faults:  # Its checks might run what it must not have touched.
                return await self._send_back(exit_fault + faults)
            await worktrees.copy_ignored(self.runner, self._copy)
            faults = [] if self.run.changes else [Phrase.of("runners.fault.unchanged")]
        else:
            count, left = await self._keep_drafts()
            notes = [Phrase.of("runners.left_out", paths=left[:5], folder=str(self._worktree))] if left else []
            written = (await ledger.of(desk.db.read, ticket)).events("note", "artifact")
            spoke = any(event.agent == self.run.agent and event.at >= self.run.started_at for event in written)
            faults = [] if count or left or spoke or ticket.checks else [Phrase.of("runners.fault.unchanged")]
        ignored = await self._ignored()
        results = await self._local_checks()
        faults += [_fault_of(result) for result in results if not result.passed]
        faults += [Phrase.of("runners.fault.unfit", why=why) for why in checks.lacking(desk, self._outside_checks)]
        if faults or (exit_fault and not results):
            return await self._send_back(exit_fault + faults + ignored)
        return await self._pass(replace(self.run, faults=tuple(notes), checked_with=terms(ticket)))

    @property
    def _outside_checks(self) -> list[Attached]:
        return [each for each in self.ticket.checks if not checks.is_local(self.desk, each)]

    async def _commit(self) -> list[Phrase]:
        """Commits what the agent left, makes the clean copy of it, and gives what forbids it."""
        desk, run, store = self.desk, self.run, await self._store()
        copied = self.runner.copy_ignored
        commit = run.commit_hash or await store.commit(self._worktree, run.base, self._message, copied)
        changes = await store.changes(run.base, commit)
        diff = await store.diff(run.base, commit) or desk.texts.plain("runners.long_diff", folder=str(self._copy))
        masked = await asyncio.to_thread(run_outputs.masked, desk, diff)
        async with desk.db.transaction() as sql:
            self.run = run = await runs.save(desk, sql, replace(run, commit_hash=commit, changes=tuple(changes)))
            await ledger.save_results(sql, self.ticket, [])
            if changes:
                await run_outputs.keep(desk, sql, run, self.ticket, File(run_outputs.diff_name(run), masked.encode()))
        await store.check_out(self._copy, commit, run.branch)
        faults = await asyncio.to_thread(run_faults.of_paths, desk.settings, run, self.ticket, changes)
        return faults + await run_faults.of_content(desk.settings, run, store)

    async def _ignored(self) -> list[Phrase]:
        """Names what the agent left and the clean copy lacks."""
        paths = await (await self._store()).ignored(self._worktree) if self.run.repository else []
        paths = [each for each in paths if not (self._copy / each).exists()]
        return [Phrase.of("runners.fault.ignored", paths=paths[: run_faults.NAMED])] if paths else []

    async def _local_checks(self) -> list[CheckResult]:
        desk, place = self.desk, Relocation(self.runner.repository, self._copy)
        local = [each for each in self.ticket.checks if checks.is_local(desk, each)]
        results = [await checks.run_check(desk, each, self.run.commit_hash, place=place) for each in local]
        async with desk.db.transaction() as sql:
            await ledger.save_results(sql, await self._ticket_now(sql), results)
        return results

    async def _pass(self, run: TicketRun) -> None:
        desk = self.desk
        async with desk.db.transaction() as sql:
            ticket = await self._ticket_now(sql)
            if terms(ticket) != run.checked_with:
                return
            if not run.repository:
                await self._go_on_to_confirm(sql, run, ticket)
            elif run.approved or (self.runner.publish == "auto" and ticket.checks and ticket.status != "blocked"):
                await runs.save(desk, sql, replace(run, step="push"))
            else:
                await runs.ask_for_review(desk, sql, run, ticket)

    async def push(self) -> None:
        desk, run, store = self.desk, self.run, await self._store()
        tip = await self._tip(store)
        if not await store.contains(tip, run.commit_hash):
            if await self.held():
                return None
            if terms(self.ticket) != run.checked_with:
                return await self._save(replace(run, step="check"))
            if tip != run.base:
                return await self._rebase(store, tip)
            if problem := await store.push(run.commit_hash, run.branch):
                if await self._tip(store) == run.base:
                    raise problem
                return None  # The branch moved just now, or the push arrived after all: the next round sees which.
        async with desk.db.transaction() as sql:
            detail, ticket = {"commit_hash": run.commit_hash, "branch": run.branch}, await self._ticket_now(sql)
            ticket = await apply(desk, sql, self._actor, ticket, "run_push", detail, {"commit_hash": run.commit_hash})
            return await self._go_on_to_confirm(sql, run, ticket)

    async def _tip(self, store: Store) -> str:
        """The commit that the work must stand on: the branch's, or the base's while there is no such branch."""
        default, tips = await store.remote.branches(self.runner.base)
        return await store.fetch(self.run.branch if self.run.branch in tips else default)

    async def _rebase(self, store: Store, tip: str) -> None:
        run = self.run
        if run.rebases >= MOST_REBASES:
            raise Refused("runners.keeps_moving", branch=run.branch)
        commit = await store.rebase(run.commit_hash, tip, self._copy, self._message)
        if not await store.changes(tip, commit):
            raise Refused("runners.already_there", branch=run.branch)
        await self._save(replace(run, step="check", base=tip, commit_hash=commit, rebases=run.rebases + 1))

    async def _go_on_to_confirm(self, sql: Sql, run: TicketRun, ticket: Ticket) -> None:
        if ticket.checks:
            await runs.save(self.desk, sql, replace(run, step="confirm"))
        else:
            run = await runs.end(self.desk, sql, run, "delivered")
            await post(self.desk, sql, ticket, run_messages.notice(self.desk, run, ticket))

    async def confirm(self) -> None:
        """Closes the ticket once the outside checks pass. Until then they alone are asked, less and less often."""
        desk, run, ticket = self.desk, self.run, self.ticket
        if not ticket.checks:
            async with desk.db.transaction() as sql:
                return await self._go_on_to_confirm(sql, run, ticket)
        results = [await checks.run_check(desk, each, ticket.commit_hash) for each in self._outside_checks]
        if all_passed(results):
            with suppress(Busy):
                checked = await closing.close(desk, self._actor, ticket.id, announce=True)
                if checked.ticket.active:
                    return await fail(desk, run, [_fault_of(each) for each in checked.results if not each.passed])
                return None
        waited, limit = desk.now() - run.step_at, timedelta(minutes=self.runner.wait_minutes)
        async with desk.db.transaction() as sql:
            local = [each for each in await ledger.results(sql, ticket) if each.scope == "local"]
            await ledger.save_results(sql, await self._ticket_now(sql), local + results)
            if waited < limit:
                pause = min(max(waited / 2, FIRST_RECHECK), closing.RECHECK, limit - waited)
                await runs.save(desk, sql, replace(run, starts=0, next_at=desk.now() + pause))
                return None
        gave_up = Phrase.of("runners.not_confirmed", minutes=f"{self.runner.wait_minutes:g}")
        return await fail(desk, run, [gave_up, *(_fault_of(each) for each in results if not each.passed)])


def _fault_of(result: CheckResult) -> Phrase:
    return Phrase.of("runners.fault.check", name=result.check.name, why=result.why)
