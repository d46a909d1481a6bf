// Euclid's algorithm: while (b != 0) { (a, b) = (b, a % b); } return a;
// Forks, sinks, buffers and the divider's latency are left to the compiler.
handshake.func @euclid(%a: !handshake.channel<i16>, %b: !handshake.channel<i16>, %start: !handshake.control<>)
    -> !handshake.channel<i16> {
  %turn, %from = control_merge [%start, %again] {handshake.name = "head"} : [<>, <>] to <>, <i1>
  %x = mux %from [%a, %y_again] {handshake.name = "x"} : <i1>, [<i16>, <i16>] to <i16>
  %y = mux %from [%b, %rest] {handshake.name = "y"} : <i1>, [<i16>, <i16>] to <i16>

  %zero = constant %turn {handshake.name = "zero", value = 0 : i16} : <>, <i16>
  %more = cmpi ne, %y, %zero {handshake.name = "more"} : <i16>
  %again, %over = cond_br %more, %turn {handshake.name = "steer_turn"} : <i1>, <>
  %x_again, %answer = cond_br %more, %x {handshake.name = "steer_x"} : <i1>, <i16>
  %y_again, %spent = cond_br %more, %y {handshake.name = "steer_y"} : <i1>, <i16>

  %rest = remui %x_again, %y_again {handshake.name = "rest"} : <i16>
  end {handshake.name = "done"} %answer : <i16>
}
