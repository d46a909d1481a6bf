// for (i = 0; i < 8; i++) { total += terms[i]; sums[i] = total; } return total;
handshake.func @prefix_sum(%terms: memref<8xi32>, %sums: memref<8xi32>,
    %terms_start: !handshake.control<>, %sums_start: !handshake.control<>, %start: !handshake.control<>)
    -> (!handshake.channel<i32>, !handshake.control<>, !handshake.control<>, !handshake.control<>)
    attributes {resNames = ["out0", "terms_end", "sums_end", "end"]} {
  %word, %terms_end = mem_controller [%terms : memref<8xi32>] %terms_start (%read_at) %over
      {connectedBlocks = [1 : i32], handshake.name = "terms_memory"}
      : (!handshake.channel<i3>) -> !handshake.channel<i32>
  %sums_end = mem_controller [%sums : memref<8xi32>] %sums_start (%one_store, %write_at, %written) %over
      {connectedBlocks = [1 : i32], handshake.name = "sums_memory"}
      : (!handshake.channel<i32>, !handshake.channel<i3>, !handshake.channel<i32>) -> ()

  %first = constant %start {handshake.bb = 0 : ui32, handshake.name = "first", value = 0 : i3} : <>, <i3>
  %nothing = constant %start {handshake.bb = 0 : ui32, handshake.name = "nothing", value = 0 : i32} : <>, <i32>

  %turn, %from = control_merge [%start, %again] {handshake.bb = 1 : ui32, handshake.name = "head"} : [<>, <>] to <>, <i1>
  %i = mux %from [%first, %i_again] {handshake.bb = 1 : ui32, handshake.name = "i"} : <i1>, [<i3>, <i3>] to <i3>
  %total = mux %from [%nothing, %total_again] {handshake.bb = 1 : ui32, handshake.name = "total"} : <i1>, [<i32>, <i32>] to <i32>

  %read_at, %term = load [%i] %word {handshake.bb = 1 : ui32, handshake.name = "term"} : <i3>, <i32>, <i3>, <i32>
  %sum = addi %total, %term {handshake.bb = 1 : ui32, handshake.name = "sum"} : <i32>
  %one_store = constant %turn {handshake.bb = 1 : ui32, handshake.name = "one_store", value = 1 : i32} : <>, <i32>
  %write_at, %written = store [%i] %sum {handshake.bb = 1 : ui32, handshake.name = "keep"} : <i3>, <i32>, <i3>, <i32>

  %always = source {handshake.bb = 1 : ui32, handshake.name = "step_source"} : <>
  %step = constant %always {handshake.bb = 1 : ui32, handshake.name = "step", value = 1 : i3} : <>, <i3>
  %next = addi %i, %step {handshake.bb = 1 : ui32, handshake.name = "next"} : <i3>
  %more = cmpi ugt, %next, %i {handshake.bb = 1 : ui32, handshake.name = "more"} : <i3>
  %again, %over = cond_br %more, %turn {handshake.bb = 1 : ui32, handshake.name = "steer_turn"} : <i1>, <>
  %i_again, %spent = cond_br %more, %next {handshake.bb = 1 : ui32, handshake.name = "steer_i"} : <i1>, <i3>
  %total_again, %answer = cond_br %more, %sum {handshake.bb = 1 : ui32, handshake.name = "steer_total"} : <i1>, <i32>

  end {handshake.bb = 2 : ui32, handshake.name = "done"} %answer, %terms_end, %sums_end, %start : <i32>, <>, <>, <>
}
