---------------------------- MODULE OrphanChain ----------------------------
(* Custody of small chunks, as native/src/chunk/chain.c and custody.c implement it. *)
(* Each step is one atomic operation on shared memory.                        *)
(*                                                                            *)
(* A chunk has one holder: a thread, a chain, or its own parked flag. The     *)
(* holder's reference and the pins of passing threads make up its count, and  *)
(* whoever takes the count to zero releases the units. One chain stands for   *)
(* the orphan chain and the inboxes, which run the same code. The head's tag  *)
(* is modelled as "nobody has changed the head since I read it".              *)
EXTENDS Naturals, FiniteSets, TLC

CONSTANTS Threads, Chunks, Blocks, Nil,
          Flaw  \* "none", or the name of the rule that a broken variant drops

VARIABLES head, next, count, parked, claimed, free, remote, live, thread
vars == <<head, next, count, parked, claimed, free, remote, live, thread>>

Symmetry == Permutations(Threads) \cup Permutations(Chunks) \cup Permutations(Blocks)

Idle == [pc |-> "idle",
         hand |-> Nil,    \* the chunk that this thread is the holder of
         pin |-> Nil,     \* the chunk that it has pinned
         block |-> Nil,   \* the block that it is freeing
         rest |-> Nil,    \* the detached chain that it has yet to scrub
         top |-> Nil, below |-> Nil, unchanged |-> FALSE]  \* its view of the head

Init == /\ head = Nil
        /\ next = [c \in Chunks |-> Nil]
        /\ count = [c \in Chunks |-> 0]
        /\ parked = [c \in Chunks |-> FALSE]
        /\ claimed = [c \in Chunks |-> FALSE]
        /\ free = [c \in Chunks |-> {}]
        /\ remote = [c \in Chunks |-> {}]
        /\ live = {}
        /\ thread = [t \in Threads |-> Idle]

At(t, pc) == thread[t].pc = pc
Become(t, r) == thread' = [thread EXCEPT ![t] = r]
Goto(t, pc) == Become(t, [thread[t] EXCEPT !.pc = pc])
Forget(r) == [r EXCEPT !.top = Nil, !.below = Nil, !.unchanged = FALSE]

SwingHead(t, to, r) ==
    /\ head' = to
    /\ thread' = [u \in Threads |-> IF u = t THEN Forget(r)
                                    ELSE [thread[u] EXCEPT !.unchanged = FALSE]]
CasWins(t) == IF Flaw = "no_tag" THEN head = thread[t].top ELSE thread[t].unchanged

Unreference(c) ==
    /\ count' = [count EXCEPT ![c] = IF @ = 0 THEN 0 ELSE @ - 1]
    /\ claimed' = [claimed EXCEPT ![c] = @ /\ count[c] > 1]

-----------------------------------------------------------------------------
(* The owner *)

Claim(t, c) ==
    /\ At(t, "idle") /\ ~claimed[c]
    /\ claimed' = [claimed EXCEPT ![c] = TRUE]
    /\ count' = [count EXCEPT ![c] = 1]
    /\ free' = [free EXCEPT ![c] = Blocks]
    /\ Become(t, [Idle EXCEPT !.pc = "own", !.hand = c])
    /\ UNCHANGED <<head, next, parked, remote, live>>

Draw(t) == LET c == thread[t].hand IN
    /\ At(t, "own")
    /\ \E b \in free[c] : free' = [free EXCEPT ![c] = @ \ {b}] /\ live' = live \cup {<<c, b>>}
    /\ UNCHANGED <<head, next, count, parked, claimed, remote, thread>>

Collect(c) == /\ free' = [free EXCEPT ![c] = @ \cup remote[c]]
              /\ remote' = [remote EXCEPT ![c] = {}]

OwnerCollects(t) ==
    /\ At(t, "own") /\ Collect(thread[t].hand)
    /\ UNCHANGED <<head, next, count, parked, claimed, live, thread>>

\* Thread exit and takeover.
Abandon(t) ==
    /\ At(t, "own") /\ Goto(t, "push_read")
    /\ UNCHANGED <<head, next, count, parked, claimed, free, remote, live>>

ParkPin(t) == LET c == thread[t].hand IN
    /\ At(t, "own") /\ free[c] = {}
    /\ count' = [count EXCEPT ![c] = @ + 1]
    /\ Become(t, [thread[t] EXCEPT !.pc = "park", !.pin = c])
    /\ UNCHANGED <<head, next, parked, claimed, free, remote, live>>

Park(t) ==
    /\ At(t, "park")
    /\ parked' = [parked EXCEPT ![thread[t].hand] = TRUE]
    /\ Become(t, [thread[t] EXCEPT !.hand = Nil,
                                   !.pc = IF Flaw = "no_recheck" THEN "unpin" ELSE "recheck"])
    /\ UNCHANGED <<head, next, count, claimed, free, remote, live>>

Recheck(t) ==
    /\ At(t, "recheck")
    /\ Goto(t, IF remote[thread[t].pin] = {} THEN "unpin" ELSE "wake")
    /\ UNCHANGED <<head, next, count, parked, claimed, free, remote, live>>

-----------------------------------------------------------------------------
(* A remote free *)

FreePin(t) ==
    /\ At(t, "idle")
    /\ \E x \in live :
          /\ live' = live \ {x}
          /\ count' = [count EXCEPT ![x[1]] = @ + 1]
          /\ Become(t, [Idle EXCEPT !.pc = "publish", !.pin = x[1], !.block = x[2]])
    /\ UNCHANGED <<head, next, parked, claimed, free, remote>>

Publish(t) ==
    /\ At(t, "publish")
    /\ remote' = [remote EXCEPT ![thread[t].pin] = @ \cup {thread[t].block}]
    /\ Become(t, [thread[t] EXCEPT !.pc = "wake", !.block = Nil])
    /\ UNCHANGED <<head, next, count, parked, claimed, free, live>>

\* The exchange on the parked flag: its winner is the new holder.
Wake(t) == LET c == thread[t].pin IN
    /\ At(t, "wake")
    /\ parked' = [parked EXCEPT ![c] = FALSE]
    /\ IF parked[c] THEN Become(t, [thread[t] EXCEPT !.pc = "push_read", !.hand = c])
                    ELSE Goto(t, "unpin")
    /\ UNCHANGED <<head, next, count, claimed, free, remote, live>>

Unpin(t) ==
    /\ At(t, "unpin") /\ Unreference(thread[t].pin) /\ Become(t, Idle)
    /\ UNCHANGED <<head, next, parked, free, remote, live>>

-----------------------------------------------------------------------------
(* Push and adopt *)

ReadHead(t, from, to) ==
    /\ At(t, from)
    /\ Become(t, [thread[t] EXCEPT !.pc = to, !.top = head, !.unchanged = TRUE])
    /\ UNCHANGED <<head, next, count, parked, claimed, free, remote, live>>

PushLink(t) ==
    /\ At(t, "push_link")
    /\ next' = [next EXCEPT ![thread[t].hand] = thread[t].top]
    /\ Goto(t, "push_cas")
    /\ UNCHANGED <<head, count, parked, claimed, free, remote, live>>

AfterLettingGo(r) ==
    [r EXCEPT !.hand = Nil, !.pc = IF r.pin # Nil THEN "unpin"
                                   ELSE IF r.rest # Nil THEN "scrub_step" ELSE "idle"]

PushCas(t) ==
    /\ At(t, "push_cas")
    /\ IF CasWins(t) THEN SwingHead(t, thread[t].hand, AfterLettingGo(thread[t]))
       ELSE Become(t, Forget([thread[t] EXCEPT !.pc = "push_read"])) /\ UNCHANGED head
    /\ UNCHANGED <<next, count, parked, claimed, free, remote, live>>

\* The descriptor may have been released or reused by now; it is still readable.
AdoptNext(t) ==
    /\ At(t, "adopt_next")
    /\ Become(t, [thread[t] EXCEPT !.pc = "adopt_cas", !.below = next[thread[t].top]])
    /\ UNCHANGED <<head, next, count, parked, claimed, free, remote, live>>

\* The chain's reference becomes the owner reference.
AdoptCas(t) ==
    /\ At(t, "adopt_cas")
    /\ IF CasWins(t)
       THEN SwingHead(t, thread[t].below, [Idle EXCEPT !.pc = "own", !.hand = thread[t].top])
       ELSE Become(t, Idle) /\ UNCHANGED head
    /\ UNCHANGED <<next, count, parked, claimed, free, remote, live>>

-----------------------------------------------------------------------------
(* Scrub: detach the whole chain, drop drained chunks, push the others back *)

Detach(t) ==
    /\ At(t, "idle") /\ head # Nil
    /\ SwingHead(t, Nil, [Idle EXCEPT !.pc = "scrub_step", !.rest = head])
    /\ UNCHANGED <<next, count, parked, claimed, free, remote, live>>

\* Nobody else writes the links of a detached chain, so reading one joins the collect.
ScrubStep(t) == LET c == thread[t].rest IN
    /\ At(t, "scrub_step") /\ Collect(c)
    /\ Become(t, [Idle EXCEPT !.hand = c, !.rest = next[c],
                              !.pc = IF free'[c] = Blocks \/ Flaw = "unlink_live"
                                     THEN "drop" ELSE "push_read"])
    /\ UNCHANGED <<head, next, count, parked, claimed, live>>

Drop(t) == LET c == thread[t].hand IN
    /\ At(t, "drop")
    /\ IF Flaw = "no_owner_reference"
       THEN count' = [count EXCEPT ![c] = 0] /\ claimed' = [claimed EXCEPT ![c] = FALSE]
       ELSE Unreference(c)
    /\ Become(t, AfterLettingGo(thread[t]))
    /\ UNCHANGED <<head, next, parked, free, remote, live>>

Next == \E t \in Threads :
    \/ \E c \in Chunks : Claim(t, c)
    \/ Draw(t) \/ OwnerCollects(t) \/ Abandon(t) \/ ParkPin(t) \/ Park(t) \/ Recheck(t)
    \/ FreePin(t) \/ Publish(t) \/ Wake(t) \/ Unpin(t)
    \/ ReadHead(t, "push_read", "push_link") \/ PushLink(t) \/ PushCas(t)
    \/ (head # Nil /\ ReadHead(t, "idle", "adopt_next")) \/ AdoptNext(t) \/ AdoptCas(t)
    \/ Detach(t) \/ ScrubStep(t) \/ Drop(t)

Spec == Init /\ [][Next]_vars

\* Every thread finishes what it began, every block is freed, every owner exits in the end, and the
\* control thread keeps scrubbing.
Proceed(t) == \/ Park(t) \/ Recheck(t) \/ Publish(t) \/ Wake(t) \/ Unpin(t) \/ PushLink(t)
              \/ PushCas(t) \/ ReadHead(t, "push_read", "push_link") \/ AdoptNext(t) \/ AdoptCas(t)
              \/ ScrubStep(t) \/ Drop(t) \/ Abandon(t)
FairSpec == Spec /\ \A t \in Threads : WF_vars(Proceed(t)) /\ SF_vars(FreePin(t)) /\ WF_vars(Detach(t))

-----------------------------------------------------------------------------
RECURSIVE Walk(_, _)
Walk(c, seen) == IF c = Nil \/ c \in seen THEN seen ELSE Walk(next[c], seen \cup {c})

One(p) == IF p THEN 1 ELSE 0
Holders(c) == One(parked[c]) + One(c \in Walk(head, {}))
              + Cardinality({t \in Threads : thread[t].hand = c})
              + Cardinality({t \in Threads : c \in Walk(thread[t].rest, {})})
Pins(c) == Cardinality({t \in Threads : thread[t].pin = c})
Freeing(c) == {thread[t].block : t \in {u \in Threads : thread[u].pin = c}} \ {Nil}
Out(c) == {b \in Blocks : <<c, b>> \in live} \cup Freeing(c)

NoReleaseWhileLive == \A c \in Chunks : Out(c) # {} \/ remote[c] # {} => Holders(c) > 0
NoReleaseWhilePinned == \A c \in Chunks : Pins(c) > 0 => claimed[c]
OneHolder == \A c \in Chunks : Holders(c) <= One(claimed[c])
CountIsExact == \A c \in Chunks : count[c] = Holders(c) + Pins(c) /\ (claimed[c] <=> count[c] > 0)

EachBlockInOneState == \A c \in Chunks : claimed[c] =>
    /\ free[c] \cup remote[c] \cup Out(c) = Blocks
    /\ Cardinality(free[c]) + Cardinality(remote[c]) + Cardinality(Out(c)) = Cardinality(Blocks)

\* No leak: a parked chunk with a free block always has a thread on the way to wake it.
NoStrandedFree == \A c \in Chunks : parked[c] /\ remote[c] # {} =>
    \E t \in Threads : thread[t].pin = c /\ thread[t].pc \in {"recheck", "wake"}

\* Once the program stops allocating, every chunk is released.
Allocating == \E t \in Threads : thread[t].pc \in {"own", "adopt_next"}
NoLeak == <>[]~Allocating => <>[](\A c \in Chunks : ~claimed[c])
=============================================================================
