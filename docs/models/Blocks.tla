------------------------------- MODULE Blocks -------------------------------
(* The states of one small chunk's blocks across stacks, remote frees, owner  *)
(* exit, adoption, purging and recycling (native/src/chunk/chunk.c, thread_heap.c). *)
(* Each step is one atomic operation, or work on state that only the holder   *)
(* touches. OrphanChain.tla checks that a chunk has one holder; here custody  *)
(* moves in one step. Block 1 lies on page 1, and block 2 on pages 1 and 2.   *)
EXTENDS Naturals, FiniteSets

CONSTANTS Threads, Nil, Flaw  \* "none", or the name of the rule that a broken variant drops

Blocks == {1, 2}
PagesOf(b) == 1..b
Pages == 1..2

VARIABLES holder,      \* a thread, "chain", or Nil while the units are released
          live,        \* the live flags, which only raw blocks have
          owned,       \* the blocks of handles that are still open; the heap does not know them
          remote, warm, cold, committed,
          stack,       \* for each thread
          thread,
          intact       \* a ghost: live blocks whose bytes are as their user wrote them
vars == <<holder, live, owned, remote, warm, cold, committed, stack, thread, intact>>

Idle == [pc |-> "idle", blocks |-> {}]
Init == /\ holder = Nil /\ live = {} /\ owned = {} /\ remote = {} /\ warm = {} /\ cold = {}
        /\ committed = {} /\ stack = [t \in Threads |-> {}] /\ thread = [t \in Threads |-> Idle] /\ intact = {}

At(t, pc) == thread[t].pc = pc
Go(t, pc, blocks) == thread' = [thread EXCEPT ![t] = [pc |-> pc, blocks |-> blocks]]
Owns(t) == holder = t /\ At(t, "idle")

Claim(t) == /\ holder = Nil /\ At(t, "idle") /\ holder' = t /\ warm' = {} /\ cold' = Blocks
            /\ UNCHANGED <<live, remote, committed, stack, thread, intact>>

\* Adoption; and owner exit, takeover or parking.
MoveCustody(t) == /\ At(t, "idle")
                  /\ (holder = "chain" /\ holder' = t) \/ (holder = t /\ holder' = "chain")
                  /\ UNCHANGED <<live, remote, warm, cold, committed, stack, thread, intact>>

Refill(t) == /\ Owns(t)
             /\ \E b \in warm \cup cold :
                   /\ stack' = [stack EXCEPT ![t] = @ \cup {b}] /\ warm' = warm \ {b} /\ cold' = cold \ {b}
                   /\ committed' = IF b \in cold THEN committed \cup PagesOf(b) ELSE committed
             /\ UNCHANGED <<holder, live, remote, thread, intact>>

Allocate(t) == /\ At(t, "idle")
               /\ \E b \in stack[t] : /\ stack' = [stack EXCEPT ![t] = @ \ {b}]
                                      /\ live' = live \cup {b} /\ intact' = intact \cup {b}
               /\ UNCHANGED <<holder, remote, warm, cold, committed, thread>>

AllocateOwned(t) == /\ At(t, "idle")
                    /\ \E b \in stack[t] : /\ stack' = [stack EXCEPT ![t] = @ \ {b}]
                                           /\ owned' = owned \cup {b} /\ intact' = intact \cup {b}
                                           /\ live' = IF Flaw = "owned_has_flag" THEN live \cup {b} ELSE live
                    /\ UNCHANGED <<holder, remote, warm, cold, committed, thread>>

\* The handle's own CAS (Handle.tla), which any thread may try. The push follows with no check.
Close(t) == /\ At(t, "idle")
            /\ \E b \in owned : IF Flaw = "close_is_not_atomic" THEN Go(t, "closing", {b}) /\ UNCHANGED owned
                                ELSE Go(t, "push", {b}) /\ owned' = owned \ {b}
            /\ UNCHANGED <<holder, live, remote, warm, cold, committed, stack, intact>>

Closed(t) == /\ At(t, "closing") /\ owned' = owned \ thread[t].blocks /\ Go(t, "push", thread[t].blocks)
             /\ UNCHANGED <<holder, live, remote, warm, cold, committed, stack, intact>>

\* Any thread tries a raw free of any block, so double frees and frees of a handle's block race too.
Seize(t) == /\ At(t, "idle")
            /\ \E b \in live : IF Flaw = "seize_is_not_atomic" THEN Go(t, "clear", {b}) /\ UNCHANGED live
                               ELSE Go(t, "push", {b}) /\ live' = live \ {b}
            /\ UNCHANGED <<holder, remote, warm, cold, committed, stack, intact>>

Clear(t) == /\ At(t, "clear") /\ live' = live \ thread[t].blocks /\ Go(t, "push", thread[t].blocks)
            /\ UNCHANGED <<holder, remote, warm, cold, committed, stack, intact>>

Push(t) == /\ At(t, "push") /\ stack' = [stack EXCEPT ![t] = @ \cup thread[t].blocks] /\ Go(t, "idle", {})
           /\ UNCHANGED <<holder, live, remote, warm, cold, committed, intact>>

Flush(t) == /\ At(t, "idle")
            /\ \E blocks \in SUBSET stack[t] \ {{}} :
                  /\ stack' = [stack EXCEPT ![t] = @ \ blocks]
                  /\ IF holder = t THEN warm' = warm \cup blocks /\ UNCHANGED remote
                                   ELSE remote' = remote \cup blocks /\ UNCHANGED warm
            /\ UNCHANGED <<holder, live, cold, committed, thread, intact>>

Collect(t) == /\ Owns(t) /\ warm' = warm \cup remote
              /\ IF Flaw = "collect_is_not_atomic" THEN Go(t, "forget", {}) /\ UNCHANGED remote
                                                   ELSE remote' = {} /\ UNCHANGED thread
              /\ UNCHANGED <<holder, live, cold, committed, stack, intact>>

Forget(t) == /\ At(t, "forget") /\ remote' = {} /\ Go(t, "idle", {})
             /\ UNCHANGED <<holder, live, warm, cold, committed, stack, intact>>

\* A scrub withdraws free blocks, and then purges the pages that lie wholly in them.
Withdraw(t) ==
    /\ At(t, "idle") /\ (holder = t \/ (Flaw = "purge_without_custody" /\ holder # Nil))
    /\ cold' = cold \cup warm /\ warm' = {}
    /\ Go(t, "purge", IF Flaw = "purge_stacked" THEN Blocks \ (live \cup owned \cup remote) ELSE cold')
    /\ UNCHANGED <<holder, live, remote, committed, stack, intact>>

Purge(t) == LET pages == {p \in Pages : \A b \in Blocks : p \in PagesOf(b) => b \in thread[t].blocks} IN
    /\ At(t, "purge") /\ committed' = committed \ pages /\ Go(t, "idle", {})
    /\ intact' = {b \in intact : PagesOf(b) \cap pages = {}}
    /\ UNCHANGED <<holder, live, remote, warm, cold, stack>>

Release(t) == /\ Owns(t) /\ holder' = Nil /\ warm' = {} /\ cold' = {}
              /\ IF Flaw = "recycle_with_live_block" THEN warm \cup cold \cup live = Blocks
                 ELSE IF Flaw = "recycle_with_stacked_block" THEN live \cup owned \cup remote = {}
                 ELSE warm \cup cold = Blocks
              /\ UNCHANGED <<live, remote, committed, stack, thread, intact>>

Next == \E t \in Threads :
    \/ AllocateOwned(t) \/ Close(t) \/ Closed(t)
    \/ /\ UNCHANGED owned
       /\ \/ Claim(t) \/ MoveCustody(t) \/ Refill(t) \/ Allocate(t) \/ Seize(t) \/ Clear(t) \/ Push(t)
          \/ Flush(t) \/ Collect(t) \/ Forget(t) \/ Withdraw(t) \/ Purge(t) \/ Release(t)
Spec == Init /\ [][Next]_vars

One(p) == IF p THEN 1 ELSE 0
Places(b) == One(b \in live \cup owned) + One(b \in warm) + One(b \in cold)
             + One(b \in remote /\ ~(b \in warm /\ \E t \in Threads : At(t, "forget")))
             + Cardinality({t \in Threads : b \in stack[t]})
             + Cardinality({t \in Threads : At(t, "push") /\ b \in thread[t].blocks})

NoBlockInTwoStates == \A b \in Blocks : Places(b) <= 1
NoFreeIsLost == holder # Nil => \A b \in Blocks : Places(b) >= 1
LiveBytesSurvive == live \cup owned \subseteq intact
UsablePagesAreCommitted == \A b \in live \cup owned \cup remote \cup warm \cup UNION {stack[t] : t \in Threads} :
    PagesOf(b) \subseteq committed
=============================================================================
