// Counts the terms that are above their mean. One loop reads and adds them, and a second compares them.
// It hangs on purpose, for docs/tutorial.md: the terms wait for the mean in `backlog`, which is too small.
handshake.func @above_mean(%terms: memref<16xi32>, %terms_start: !handshake.control<>, %start: !handshake.control<>)
    -> (!handshake.channel<i32>, !handshake.control<>, !handshake.control<>)
    attributes {resNames = ["out0", "terms_end", "end"]} {
  %terms_word, %terms_end = mem_controller [%terms : memref<16xi32>] %terms_start (%terms_at) %over
      {connectedBlocks = [1 : i32], handshake.name = "terms_memory"} : (!handshake.channel<i4>) -> !handshake.channel<i32>

  %first = constant %start {handshake.bb = 0 : ui32, handshake.name = "first", value = 0 : i4} : <>, <i4>
  %nothing = constant %start {handshake.bb = 0 : ui32, handshake.name = "nothing", value = 0 : i32} : <>, <i32>

  %turn, %from = control_merge [%start, %again] {handshake.bb = 1 : ui32, handshake.name = "head"} : [<>, <>] to <>, <i1>
  %i = mux %from [%first, %i_again] {handshake.bb = 1 : ui32, handshake.name = "i"} : <i1>, [<i4>, <i4>] to <i4>
  %total = mux %from [%nothing, %total_again] {handshake.bb = 1 : ui32, handshake.name = "total"} : <i1>, [<i32>, <i32>] to <i32>
  %terms_at, %term = load [%i] %terms_word {handshake.bb = 1 : ui32, handshake.name = "term"} : <i4>, <i32>, <i4>, <i32>
  %sum = addi %total, %term {handshake.bb = 1 : ui32, handshake.name = "sum"} : <i32>
  %always = source {handshake.bb = 1 : ui32, handshake.name = "always"} : <>
  %step = constant %always {handshake.bb = 1 : ui32, handshake.name = "step", value = 1 : i4} : <>, <i4>
  %next = addi %i, %step {handshake.bb = 1 : ui32, handshake.name = "next"} : <i4>
  %more = cmpi ugt, %next, %i {handshake.bb = 1 : ui32, handshake.name = "more"} : <i4>
  %again, %over = cond_br %more, %turn {handshake.bb = 1 : ui32, handshake.name = "steer_turn"} : <i1>, <>
  %i_again, %spent = cond_br %more, %next {handshake.bb = 1 : ui32, handshake.name = "steer_i"} : <i1>, <i4>
  %total_again, %all = cond_br %more, %sum {handshake.bb = 1 : ui32, handshake.name = "steer_total"} : <i1>, <i32>

  %four = constant %over {handshake.bb = 2 : ui32, handshake.name = "four", value = 4 : i32} : <>, <i32>
  %mean = shrsi %all, %four {handshake.bb = 2 : ui32, handshake.name = "mean"} : <i32>
  %j_first = constant %over {handshake.bb = 2 : ui32, handshake.name = "j_first", value = 0 : i4} : <>, <i4>
  %none = constant %over {handshake.bb = 2 : ui32, handshake.name = "none", value = 0 : i32} : <>, <i32>

  %j_turn, %j_from = control_merge [%over, %j_again] {handshake.bb = 3 : ui32, handshake.name = "j_head"} : [<>, <>] to <>, <i1>
  %j = mux %j_from [%j_first, %j_later] {handshake.bb = 3 : ui32, handshake.name = "j"} : <i1>, [<i4>, <i4>] to <i4>
  %limit = mux %j_from [%mean, %limit_again] {handshake.bb = 3 : ui32, handshake.name = "limit"} : <i1>, [<i32>, <i32>] to <i32>
  %count = mux %j_from [%none, %count_again] {handshake.bb = 3 : ui32, handshake.name = "count"} : <i1>, [<i32>, <i32>] to <i32>
  %kept = buffer %term, bufferType = FIFO_BREAK_DV, numSlots = 4, dvLatency = 1
      {handshake.bb = 3 : ui32, handshake.name = "backlog"} : <i32>
  %above = cmpi sgt, %kept, %limit {handshake.bb = 3 : ui32, handshake.name = "above"} : <i32>
  %wide = extui %above {handshake.bb = 3 : ui32, handshake.name = "wide"} : <i1> to <i32>
  %counted = addi %count, %wide {handshake.bb = 3 : ui32, handshake.name = "counted"} : <i32>
  %j_always = source {handshake.bb = 3 : ui32, handshake.name = "j_always"} : <>
  %j_step = constant %j_always {handshake.bb = 3 : ui32, handshake.name = "j_step", value = 1 : i4} : <>, <i4>
  %j_next = addi %j, %j_step {handshake.bb = 3 : ui32, handshake.name = "j_next"} : <i4>
  %j_more = cmpi ugt, %j_next, %j {handshake.bb = 3 : ui32, handshake.name = "j_more"} : <i4>
  %j_again, %j_over = cond_br %j_more, %j_turn {handshake.bb = 3 : ui32, handshake.name = "j_steer_turn"} : <i1>, <>
  %j_later, %j_spent = cond_br %j_more, %j_next {handshake.bb = 3 : ui32, handshake.name = "steer_j"} : <i1>, <i4>
  %limit_again, %limit_spent = cond_br %j_more, %limit {handshake.bb = 3 : ui32, handshake.name = "steer_limit"} : <i1>, <i32>
  %count_again, %answer = cond_br %j_more, %counted {handshake.bb = 3 : ui32, handshake.name = "steer_count"} : <i1>, <i32>

  end {handshake.bb = 4 : ui32, handshake.name = "done"} %answer, %terms_end, %start : <i32>, <>, <>
}
