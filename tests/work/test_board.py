"""The board's rules, on a real store."""

import time

import pytest
from freezegun import freeze_time

from agentix.errors import BadInput, Refused
from agentix.memory import holds
from agentix.memory.finding import Artifact
from agentix.work.board import claims, notes, planning, proof, reading, review, waiting
from agentix.work.board.model import BoardState, Draft, NoteKind, State
from agentix.work.leases import horizon, tenures
from agentix.work.tier import Tier
from tests.support import BUG, FIX, PYTEST


@pytest.fixture
def add(workspace):
    return lambda id, **fields: planning.add(workspace, Draft(id, f"Do {id}", **fields))


@pytest.fixture
def clock():
    with freeze_time(time.strftime("%F %T", time.gmtime())) as frozen:
        yield frozen


def state(workspace, id):
    return reading.get(workspace.store, id).state


def hand_in(workspace, id, owner="ann", paths=()):
    return review.submit(workspace, id, claims.claim(workspace, id, owner, paths).token)


def rows(store):
    tables = "task task_note task_event task_dependency lease tenure leased_path".split()
    return [store.rows(f"SELECT * FROM {table}") for table in tables]


def test_approval_unlocks_a_dependant_once_all_it_needs_is_done(workspace, add):
    add("a"), add("b"), add("c", after=["a", "b"])
    with pytest.raises(Refused, match="waiting for a, b"):
        claims.claim(workspace, "c", "ann")
    hand_in(workspace, "a"), hand_in(workspace, "b")
    assert state(workspace, "c") is State.BACKLOG

    assert review.approve(workspace, "a", "bob").unlocked == []
    assert review.approve(workspace, "b", "bob").unlocked == ["c"]

    notes.add(workspace, "a", NoteKind.CORRECTION, "It rounds down.")
    assert (state(workspace, "a"), state(workspace, "c")) == (State.READY, State.BACKLOG)


def test_a_cycle_is_refused_and_named(workspace, store, add):
    add("a"), add("b", after=["a"]), add("c", after=["b"]), add("free")
    before = rows(store)
    with pytest.raises(Refused, match="a after c after b after a"):
        planning.depend(workspace, "a", ["free", "c"])
    with pytest.raises(Refused, match="cycle"):
        add("d", after=["d"])
    with pytest.raises(Refused, match="cycle"):
        planning.split(workspace, "a", [Draft("a1", "Part", after=["c"])])
    assert rows(store) == before


def test_a_stale_token_or_revision_changes_nothing(workspace, store, add, clock):
    add("a"), add("b")
    stale = claims.claim(workspace, "a", "ann", ["cart.py"], seconds=10)
    clock.tick(11)
    with pytest.raises(Refused, match="stale"):
        claims.renew(workspace, stale.token)
    fresh = claims.claim(workspace, "a", "bob", ["cart.py"])
    other = claims.claim(workspace, "b", "ann")
    before = rows(store)

    for token in (stale.token, other.token, 2**70):
        for act in (
            lambda t: claims.renew(workspace, t, "a"),
            lambda t: claims.release(workspace, t, "a"),
            lambda t: claims.block(workspace, "a", "No", token=t),
            lambda t: claims.extend(workspace, t, ["cart.py"]),
            lambda t: review.submit(workspace, "a", t),
            lambda t: review.close_by_gates(workspace, "a", t, ""),
            lambda t: planning.split(workspace, "a", [Draft("x", "X")], token=t),
        ):
            with pytest.raises(Refused):
                act(token)
    with pytest.raises(Refused, match="revision"):
        review.submit(workspace, "a", fresh.token, revision=stale.task.revision)
    assert rows(store) == before


def test_renewal_keeps_a_claim_and_lapses_end_in_blocked(workspace, add, clock):
    add("a")
    token = claims.claim(workspace, "a", "ann", seconds=10).token
    clock.tick(8), claims.renew(workspace, token), clock.tick(8)
    assert claims.recover(workspace).ready == []
    for _ in range(2):
        clock.tick(11)
        claims.claim(workspace, "a", "bob", seconds=10)
    clock.tick(11)

    assert claims.recover(workspace).blocked == ["a"]
    task = planning.retry(workspace, "a")
    assert (task.state, task.lapses, task.worked_seconds) == (State.READY, 0, 38)


def test_paths_are_leased_all_or_nothing(workspace, store, add, clock):
    add("a")
    held = claims.lease(workspace, ["src/api"], "ann", seconds=10)
    for path in ("src/api/x.py", "src", ".", "./src//api/../api"):
        with pytest.raises(Refused, match="src/api is leased by ann"):
            claims.claim(workspace, "a", "bob", ["docs", path])
    assert state(workspace, "a") is State.READY
    assert [each.path for each in tenures.listed(store, limit=9).items] == ["src/api"]
    neighbour = claims.lease(workspace, ["src/api2"], "bob")

    clock.tick(11)
    assert claims.extend(workspace, neighbour.token, ["src/api"]).paths == ["src/api", "src/api2"]
    with pytest.raises(Refused, match="stale"):
        claims.release(workspace, held.token)
    claims.recover(workspace)
    assert tenures.listed(store, limit=9).total == 2
    assert horizon.any_lease(workspace.project)
    claims.release(workspace, neighbour.token)
    assert not horizon.any_lease(workspace.project)


def test_a_path_cannot_escape_or_be_leased_twice_through_a_link(repo, workspace):
    (repo.root / "out").symlink_to(repo.root.parent)
    (repo.root / "alias.py").symlink_to("cart.py")
    for path in ("../x", "/etc/passwd", "out/x", ".git/config"):
        with pytest.raises(Refused, match="outside"):
            claims.lease(workspace, [path], "ann")
    for path in ("", "src/*.py", "a\0b"):
        with pytest.raises(BadInput):
            claims.lease(workspace, [path], "ann")
    assert claims.lease(workspace, ["alias.py"], "ann").paths == ["cart.py"]


def test_who_may_approve(workspace, add):
    add("low", tier=Tier.LOW), add("high", tier=Tier.HIGH)
    for id in ("low", "high"):
        claims.release(workspace, claims.claim(workspace, id, "earlier").token)
        hand_in(workspace, id)
        for name in (" ANN", "gates"):
            with pytest.raises(Refused):
                review.approve(workspace, id, name, finding="Fine")

    assert review.approve(workspace, "low", "earlier").task.state is State.DONE
    with pytest.raises(Refused, match="never worked on it"):
        review.approve(workspace, "high", "earlier", finding="Fine")
    with pytest.raises(BadInput, match="what was checked"):
        review.approve(workspace, "high", "bob")
    assert waiting.next_review(workspace, "earlier").status == "NO_RESULTS"
    assert waiting.next_review(workspace, "bob").task.id == "high"
    assert review.approve(workspace, "high", "bob", finding="Read it").task.reviewer == "bob"


def test_a_tier_only_rises_and_gates_do_not_close_a_high_task(workspace, add):
    add("a", tier=Tier.LOW), add("b")
    planning.raise_tier(workspace, "a", Tier.HIGH)
    with pytest.raises(Refused, match="not lowered"):
        planning.raise_tier(workspace, "a", Tier.MEDIUM)
    for id, end in (("a", State.IN_REVIEW), ("b", State.DONE)):
        token = claims.claim(workspace, id, "ann").token
        assert review.close_by_gates(workspace, id, token, "").task.state is end


def test_approval_is_tied_to_the_tasks_own_files(repo, workspace, add):
    add("a", paths=["cart.py"]), add("b", paths=["test_cart.py"])
    repo.replace("cart.py", BUG, FIX)
    hand_in(workspace, "a"), hand_in(workspace, "b")
    repo.commit()
    repo.write("test_cart.py", "")

    assert review.approve(workspace, "a", "bob").task.state is State.DONE
    with pytest.raises(Refused, match="no longer") as refusal:
        review.approve(workspace, "b", "bob")
    subject = str(refusal.value).split()[-1].rstrip(".")
    assert review.approve(workspace, "b", "bob", subject=subject).task.subject == subject


def test_the_verify_command_must_have_passed_on_these_files(repo, workspace, add):
    add("a", paths=["cart.py"], verify=PYTEST)
    token = claims.claim(workspace, "a", "ann").token

    def refused(why):
        with pytest.raises(Refused, match=why):
            review.submit(workspace, "a", token)

    repo.capture({"type": "command", "command": PYTEST, "exit_code": 0, "output": "1 passed"})
    refused("has not run")
    assert proof.run(workspace, "a").verdict == "FAIL"
    refused("did not pass")
    repo.replace("cart.py", BUG, FIX)
    repo.agent().test()
    repo.replace("cart.py", "len(", "len( ")
    refused("as they are")
    repo.replace("cart.py", "len( ", "len(")
    repo.write("other.py", "")
    assert review.submit(workspace, "a", token).task.state is State.IN_REVIEW
    assert reading.notes(workspace.store, "a", limit=1)[0].evidence


@pytest.mark.parametrize(
    ("command", "verdict"),
    [(f"{PYTEST} | tail -5", "FAIL"), (f"{PYTEST} test_later.py", "UNVERIFIED")],
)
def test_exit_code_zero_does_not_pass_red_or_skipped_tests(repo, workspace, add, command, verdict):
    repo.write("test_later.py", "import pytest\n\ndef test_later():\n    pytest.skip()\n")
    add("a", verify=command)
    token = claims.claim(workspace, "a", "ann").token
    ran = repo.ask("task", "verify", "a")
    assert (ran["exit_code"], ran["verdict"], ran.code) == (0, verdict, 1)
    assert repo.ask("ledger", "--gate", "task")["items"][0]["verdict"] == verdict
    with pytest.raises(Refused, match="did not pass"):
        review.submit(workspace, "a", token)


def test_corrections_come_first_and_cannot_be_missed(workspace, add):
    add("first", priority=5), add("sent-back"), add("clashes", paths=["x"], priority=9)
    claims.lease(workspace, ["x"], "cy")
    hand_in(workspace, "sent-back")
    review.reject(workspace, "sent-back", "bob", "Round up.")

    claim = waiting.next_task(workspace, "ann")
    assert (claim.task.id, [n.text for n in claim.corrections]) == ("sent-back", ["Round up."])
    notes.add(workspace, "sent-back", NoteKind.CORRECTION, "To cents.")
    with pytest.raises(Refused, match="not read"):
        review.submit(workspace, "sent-back", claim.token)
    again = waiting.next_task(workspace, "ann")
    assert (again.token, len(again.corrections)) == (claim.token, 2)
    review.submit(workspace, "sent-back", claim.token)
    assert waiting.next_task(workspace, "ann").task.id == "first"
    assert waiting.next_task(workspace, "ann").status == "NO_RESULTS"


def test_a_task_whose_path_now_escapes_does_not_hold_up_the_next(repo, workspace, add):
    add("a", paths=["out"], priority=1), add("b")
    (repo.root / "out").symlink_to(repo.root.parent)
    assert waiting.next_task(workspace, "ann").task.id == "b"
    assert state(workspace, "a") is State.BLOCKED


def test_parts_inherit_and_the_whole_waits_for_them(workspace, add):
    add("base"), add("big", tier=Tier.HIGH, after=["base"], board="shop")
    parts = [Draft("p1", "One", tier=Tier.LOW), Draft("p2", "Two", after=["p1"])]
    made = planning.split(workspace, "big", parts).items
    assert [(p.tier, p.board, p.after) for p in made] == [
        (Tier.HIGH, "shop", ["base"]),
        (Tier.HIGH, "shop", ["base", "p1"]),
    ]
    for id in ("base", "p1", "p2"):
        hand_in(workspace, id)
        unlocked = review.approve(workspace, id, "bob", finding="Read it").unlocked
    assert unlocked == ["big"]
    hand_in(workspace, "big", "cy")
    with pytest.raises(Refused, match="never worked on it"):
        review.approve(workspace, "big", "ann", finding="Mine is fine")


def test_archive_park_and_pause(workspace, store, add):
    add("a"), add("b", after=["a"]), add("later", parked=True)
    with pytest.raises(Refused, match="b would wait"):
        planning.archive(workspace, "a")
    planning.archive(workspace, "b"), planning.archive(workspace, "a")
    assert [task.id for task in reading.listed(store, limit=9).items] == ["later"]
    assert waiting.next_task(workspace, "ann").status == "NO_RESULTS"
    assert [planning.retry(workspace, id).state for id in ("a", "later")] == [State.READY] * 2

    planning.set_board(workspace, "main", BoardState.CLOSED)
    with pytest.raises(Refused, match="closed"):
        claims.claim(workspace, "a", "ann")
    with pytest.raises(Refused, match="closed"):
        add("c")


def test_an_open_task_holds_what_it_cites(workspace, store, add):
    add("a")
    id = holds.keep(store, Artifact("output", "1 failed"))
    notes.add(workspace, "a", NoteKind.FACT, "It fails.", evidence=id[:8])
    assert store.rows("SELECT holder, evidence_id FROM hold") == [("task:a", id)]
    hand_in(workspace, "a"), review.approve(workspace, "a", "bob")
    assert store.rows("SELECT * FROM hold") == []


def test_secrets_do_not_reach_the_board(repo, workspace, add):
    secret = "PGPASSWORD=hunter2hunter2x9"
    add("a", objective=f"Run {secret} psql")
    notes.add(workspace, "a", NoteKind.FACT, secret)
    with pytest.raises(BadInput, match="secret"):
        add("b", verify=f"{secret} make test")
    assert b"hunter2" not in repo.state_bytes()
