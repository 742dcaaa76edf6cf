------------------------------ MODULE Takeover ------------------------------
(* A trimmer empties another thread's stacks, as native/src/thread/gate.h and       *)
(* trim.c implement it.     The owner's stores pass through a store buffer,  *)
(* so its load of the gate may overtake its store to busy, as on x86.        *)
(* membarrier drains that buffer; in fenced mode the owner drains it itself. *)
EXTENDS Naturals, Sequences

CONSTANTS Trimmers, Nil,
          Fenced,  \* TRUE where the kernel refuses membarrier
          Flaw     \* "none", or the name of the rule that a broken variant drops

VARIABLES memory,   \* busy, and whether the one block is on the stack
          buffer,   \* the owner's stores that others cannot see yet
          open,     \* the gate
          lock,     \* the thread heap's lock
          inChunk, live, owner, trimmer,
          taken     \* what each party read from the stack
vars == <<memory, buffer, open, lock, inChunk, live, owner, trimmer, taken>>

Init == /\ memory = [busy |-> FALSE, stacked |-> FALSE]
        /\ buffer = <<>> /\ open = TRUE /\ lock = Nil
        /\ inChunk = TRUE /\ live = FALSE
        /\ owner = "idle" /\ trimmer = [t \in Trimmers |-> "idle"]
        /\ taken = [t \in Trimmers |-> FALSE]

Store(field, value) == buffer' = Append(buffer, <<field, value>>)

RECURSIVE Apply(_, _)
Apply(m, b) == IF b = <<>> THEN m ELSE Apply([m EXCEPT ![b[1][1]] = b[1][2]], Tail(b))
OwnerView == Apply(memory, buffer)

Drain == /\ buffer # <<>>
         /\ memory' = Apply(memory, <<Head(buffer)>>) /\ buffer' = Tail(buffer)
         /\ UNCHANGED <<open, lock, inChunk, live, owner, trimmer, taken>>

-----------------------------------------------------------------------------
Enter == /\ owner = "idle" /\ Len(buffer) < 4
         /\ Store("busy", TRUE) /\ owner' = "check"
         /\ UNCHANGED <<memory, open, lock, inChunk, live, trimmer, taken>>

CheckGate == /\ owner = "check" /\ (Fenced => buffer = <<>>)
             /\ owner' = IF open THEN "work" ELSE "leave"
             /\ UNCHANGED <<memory, buffer, open, lock, inChunk, live, trimmer, taken>>

\* Free pushes the live block; allocate pops it, or finds the stack empty.
Work == /\ owner = "work" /\ owner' = "leave"
        /\ IF live \/ OwnerView.stacked THEN Store("stacked", live) /\ live' = ~live
                                        ELSE UNCHANGED <<buffer, live>>
        /\ UNCHANGED <<memory, open, lock, inChunk, trimmer, taken>>

Leave == /\ owner = "leave" /\ Store("busy", FALSE) /\ owner' = "idle"
         /\ UNCHANGED <<memory, open, lock, inChunk, live, trimmer, taken>>

\* The slow path, whole: it runs under the lock, whose atomics drain the buffer.
Refill == /\ owner = "idle" /\ lock = Nil /\ buffer = <<>> /\ inChunk
          /\ inChunk' = FALSE /\ memory' = [memory EXCEPT !.stacked = TRUE]
          /\ UNCHANGED <<buffer, open, lock, live, owner, trimmer, taken>>

-----------------------------------------------------------------------------
Step(t, from, to) == trimmer[t] = from /\ trimmer' = [trimmer EXCEPT ![t] = to]

Lock(t) == /\ Step(t, "idle", "shut") /\ (lock = Nil \/ Flaw = "no_lock") /\ lock' = t
           /\ UNCHANGED <<memory, buffer, open, inChunk, live, owner, taken>>

Shut(t) == /\ Step(t, "shut", "fence") /\ open' = FALSE
           /\ UNCHANGED <<memory, buffer, lock, inChunk, live, owner, taken>>

Fence(t) == /\ Step(t, "fence", "look")
            /\ IF Fenced \/ Flaw = "no_membarrier" THEN UNCHANGED <<memory, buffer>>
                                                   ELSE memory' = OwnerView /\ buffer' = <<>>
            /\ UNCHANGED <<open, lock, inChunk, live, owner, taken>>

\* The background trim skips a busy owner; the other trims wait, which is not taking this step.
Look(t) == /\ Step(t, "look", IF memory.busy /\ Flaw # "no_busy_check" THEN "reopen" ELSE "read")
           /\ UNCHANGED <<memory, buffer, open, lock, inChunk, live, owner, taken>>

Read(t) == /\ Step(t, "read", "flush") /\ taken' = [taken EXCEPT ![t] = memory.stacked]
           /\ UNCHANGED <<memory, buffer, open, lock, inChunk, live, owner>>

Flush(t) == /\ Step(t, "flush", "reopen")
            /\ memory' = [memory EXCEPT !.stacked = FALSE]
            /\ inChunk' = (inChunk \/ taken[t]) /\ taken' = [taken EXCEPT ![t] = FALSE]
            /\ UNCHANGED <<buffer, open, lock, live, owner>>

Reopen(t) == /\ Step(t, "reopen", "unlock") /\ open' = TRUE
             /\ UNCHANGED <<memory, buffer, lock, inChunk, live, owner, taken>>

Unlock(t) == /\ Step(t, "unlock", "idle") /\ lock' = Nil
             /\ UNCHANGED <<memory, buffer, open, inChunk, live, owner, taken>>

Next == \/ Drain \/ Enter \/ CheckGate \/ Work \/ Leave \/ Refill
        \/ \E t \in Trimmers : \/ Lock(t) \/ Shut(t) \/ Fence(t) \/ Look(t)
                               \/ Read(t) \/ Flush(t) \/ Reopen(t) \/ Unlock(t)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
One(p) == IF p THEN 1 ELSE 0

\* A block that is both live and back in its chunk would be purged or handed out again.
BlockInOnePlace == One(live) + One(inChunk) + One(OwnerView.stacked) = 1

Exclusive == \A t \in Trimmers : trimmer[t] \in {"read", "flush"} => owner # "work"
=============================================================================
