// for (i = 0; i < 64; i++) total += a[i] * b[i]; return total;
// Slow on purpose, for docs/tutorial.md: it has a buffer of its own, so it gains only those that cut its loops.
handshake.func @dot_product(%a: memref<64xi32>, %b: memref<64xi32>,
    %a_start: !handshake.control<>, %b_start: !handshake.control<>, %start: !handshake.control<>)
    -> (!handshake.channel<i32>, !handshake.control<>, !handshake.control<>, !handshake.control<>)
    attributes {resNames = ["out0", "a_end", "b_end", "end"]} {
  %a_word, %a_end = mem_controller [%a : memref<64xi32>] %a_start (%a_at) %over
      {connectedBlocks = [1 : i32], handshake.name = "a_memory"} : (!handshake.channel<i6>) -> !handshake.channel<i32>
  %b_word, %b_end = mem_controller [%b : memref<64xi32>] %b_start (%b_at) %over
      {connectedBlocks = [1 : i32], handshake.name = "b_memory"} : (!handshake.channel<i6>) -> !handshake.channel<i32>

  %first = constant %start {handshake.bb = 0 : ui32, handshake.name = "first", value = 0 : i6} : <>, <i6>
  %nothing = constant %start {handshake.bb = 0 : ui32, handshake.name = "nothing", value = 0 : i32} : <>, <i32>

  %turn, %from = control_merge [%start, %again] {handshake.bb = 1 : ui32, handshake.name = "head"} : [<>, <>] to <>, <i1>
  %i = mux %from [%first, %i_again] {handshake.bb = 1 : ui32, handshake.name = "i"} : <i1>, [<i6>, <i6>] to <i6>
  %total = mux %from [%nothing, %total_again] {handshake.bb = 1 : ui32, handshake.name = "total"} : <i1>, [<i32>, <i32>] to <i32>

  %a_at, %x = load [%i] %a_word {handshake.bb = 1 : ui32, handshake.name = "a_load"} : <i6>, <i32>, <i6>, <i32>
  %b_at, %y = load [%i] %b_word {handshake.bb = 1 : ui32, handshake.name = "b_load"} : <i6>, <i32>, <i6>, <i32>
  %product = muli %x, %y {handshake.bb = 1 : ui32, handshake.name = "product", latency = 4 : i64} : <i32>
  %earlier = buffer %total, bufferType = ONE_SLOT_BREAK_DV, numSlots = 1, dvLatency = 1
      {handshake.bb = 1 : ui32, handshake.name = "earlier"} : <i32>
  %sum = addi %earlier, %product {handshake.bb = 1 : ui32, handshake.name = "sum"} : <i32>

  %always = source {handshake.bb = 1 : ui32, handshake.name = "always"} : <>
  %step = constant %always {handshake.bb = 1 : ui32, handshake.name = "step", value = 1 : i6} : <>, <i6>
  %next = addi %i, %step {handshake.bb = 1 : ui32, handshake.name = "next"} : <i6>
  %more = cmpi ugt, %next, %i {handshake.bb = 1 : ui32, handshake.name = "more"} : <i6>
  %again, %over = cond_br %more, %turn {handshake.bb = 1 : ui32, handshake.name = "steer_turn"} : <i1>, <>
  %i_again, %spent = cond_br %more, %next {handshake.bb = 1 : ui32, handshake.name = "steer_i"} : <i1>, <i6>
  %total_again, %answer = cond_br %more, %sum {handshake.bb = 1 : ui32, handshake.name = "steer_total"} : <i1>, <i32>

  end {handshake.bb = 2 : ui32, handshake.name = "done"} %answer, %a_end, %b_end, %start : <i32>, <>, <>, <>
}
