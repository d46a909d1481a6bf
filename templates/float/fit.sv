// Fits a number of any size into a float: normalises it as far as the format allows, and rounds.
// The significand has FRAC + 4 + SLACK bits, of which the lowest may be sticky. Unless it is zero
// it has `zeros` or `zeros` + 1 leading zeros, with `zeros` <= SLACK. The exponent, biased and in
// two's complement, is that of its top bit. `nan` and `infinite` override the number.
// These are the last four steps of a core. The first leaves the significand alone, so the core may
// spend that step computing it.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int WIDE_EXP = EXP + 2,
  parameter int SLACK = 0,
  parameter int LATENCY = 0,
  parameter int STEPS = 4
) (
  input  logic                    clk,
  input  logic                    advance,
  input  logic                    nan,
  input  logic                    infinite,
  input  logic                    sign,
  input  logic [WIDE_EXP-1:0]     exponent,
  input  logic [$clog2(FRAC)-1:0] zeros,
  input  logic [FRAC+SLACK+3:0]   significand,
  output logic [EXP+FRAC:0]       result
);
  localparam int W = FRAC + SLACK + 4;
  localparam int X = WIDE_EXP;

  // Step 1: find how far right to shift, counting from the furthest shift left.
  // The exponent's `room` is its height above the smallest.
  logic [X-1:0] room, amount1, amount1_q;
  logic [X-2:0] room1_q;
  logic [W-1:0] significand1_q;
  logic tiny;
  assign room = exponent + ~(X'(zeros));
  assign tiny = room[X-1];
  assign amount1 = tiny ? X'(SLACK + 1) - exponent : X'(SLACK) - X'(zeros);
  {{ m.part(CUT) }} #(.W(2 * X - 1 + W), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS - 3)) u_cut1 (
    .clk, .advance,
    .d({amount1, tiny ? (X - 1)'(0) : room[X-2:0], significand}),
    .q({amount1_q, room1_q, significand1_q})
  );

  // Step 2: shift.
  logic [FRAC+3:0] shifted2, shifted2_q;
  logic [X-2:0] room2_q;
  {{ m.part(SHIFT_RIGHT) }} #(.W(W), .KEPT(FRAC + 4), .AMOUNT(X)) u_scale (
    .value(significand1_q), .amount(amount1_q), .shifted(shifted2)
  );
  {{ m.part(CUT) }} #(.W(X + FRAC + 3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS - 2)) u_cut2 (
    .clk, .advance, .d({room1_q, shifted2}), .q({room2_q, shifted2_q})
  );

  // Step 3: drop the last leading zero, if there is one and the exponent has room.
  logic stay;
  logic [X-1:0] exponent3, exponent3_q;
  logic [FRAC+2:0] significand3, significand3_q;
  assign stay = shifted2_q[FRAC+3] || room2_q == '0;
  assign exponent3 = shifted2_q[FRAC+3] ? X'(room2_q) + X'(1) : X'(room2_q);
  assign significand3 = stay ? {shifted2_q[FRAC+3:2], |shifted2_q[1:0]} : shifted2_q[FRAC+2:0];
  {{ m.part(CUT) }} #(.W(X + FRAC + 3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS - 1)) u_cut3 (
    .clk, .advance, .d({exponent3, significand3}), .q({exponent3_q, significand3_q})
  );

  // Step 4: round.
  logic nan3_q, infinite3_q, sign3_q;
  logic [EXP+FRAC:0] result4;
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS - 3), .LAST(STEPS - 1)) u_flags (
    .clk, .advance, .d({nan, infinite, sign}), .q({nan3_q, infinite3_q, sign3_q})
  );
  {{ m.part(ROUND) }} #(.EXP(EXP), .FRAC(FRAC), .WIDE_EXP(X)) u_round (
    .nan(nan3_q), .infinite(infinite3_q), .sign(sign3_q),
    .exponent(exponent3_q), .significand(significand3_q), .result(result4)
  );
  {{ m.part(CUT) }} #(.W(EXP + FRAC + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS)) u_cut4 (
    .clk, .advance, .d(result4), .q(result)
  );
endmodule
