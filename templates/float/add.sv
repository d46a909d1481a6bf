// IEEE 754 a + b, or a - b if SUBTRACT. The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter bit SUBTRACT = 1'b0,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  input  logic [EXP+FRAC:0] b,
  output logic [EXP+FRAC:0] result
);
  localparam int STEPS = 7;
  localparam int SIGN = EXP + FRAC;
  // A carry, the significand, and the guard, round and sticky bits.
  localparam int W = FRAC + 5;
  localparam int COUNT = $clog2(W);

  // Step 1: compare the magnitudes.
  logic [EXP-1:0] a_exponent, b_exponent, a_exponent1_q, b_exponent1_q;
  logic [FRAC:0] a_significand, b_significand, a_significand1_q, b_significand1_q;
  logic a_sign1_q, b_sign1_q, swap1_q;
  {{ m.part(UNPACK) }} #(.EXP(EXP), .FRAC(FRAC)) u_unpack_a (
    .magnitude(a[SIGN-1:0]), .exponent(a_exponent), .significand(a_significand)
  );
  {{ m.part(UNPACK) }} #(.EXP(EXP), .FRAC(FRAC)) u_unpack_b (
    .magnitude(b[SIGN-1:0]), .exponent(b_exponent), .significand(b_significand)
  );
  {{ m.part(CUT) }} #(.W(2 * SIGN + 5), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1)) u_cut1 (
    .clk, .advance,
    .d({a[SIGN], a_exponent, a_significand,
        b[SIGN] ^ SUBTRACT, b_exponent, b_significand, a[SIGN-1:0] < b[SIGN-1:0]}),
    .q({a_sign1_q, a_exponent1_q, a_significand1_q,
        b_sign1_q, b_exponent1_q, b_significand1_q, swap1_q})
  );

  // Step 2: put the larger first.
  logic sign2, sign2_q, opposed2_q, both_special2_q;
  logic [EXP-1:0] exponent2, exponent2_q, lesser_exponent, distance2_q;
  logic [FRAC:0] larger2, larger2_q, smaller2, smaller2_q;
  assign {sign2, exponent2, larger2, lesser_exponent, smaller2} = swap1_q
      ? {b_sign1_q, b_exponent1_q, b_significand1_q, a_exponent1_q, a_significand1_q}
      : {a_sign1_q, a_exponent1_q, a_significand1_q, b_exponent1_q, b_significand1_q};
  {{ m.part(CUT) }} #(.W(2 * SIGN + 5), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(2)) u_cut2 (
    .clk, .advance,
    .d({sign2, a_sign1_q ^ b_sign1_q, &lesser_exponent,
        exponent2, exponent2 - lesser_exponent, larger2, smaller2}),
    .q({sign2_q, opposed2_q, both_special2_q, exponent2_q, distance2_q, larger2_q, smaller2_q})
  );

  // Step 3: align the smaller. If either is infinite or a NaN, the larger is.
  logic special, nan3, sign3_q, opposed3_q;
  logic [EXP-1:0] exponent3_q;
  logic [FRAC:0] larger3_q;
  logic [W-2:0] aligned3, addend3_q;
  assign special = &exponent2_q;
  assign nan3 = special && |larger2_q[FRAC-1:0] || both_special2_q && opposed2_q;
  {{ m.part(SHIFT_RIGHT) }} #(.W(W - 1), .AMOUNT(EXP)) u_align (
    .value({smaller2_q, 3'b000}), .amount(distance2_q), .shifted(aligned3)
  );
  {{ m.part(CUT) }} #(.W(SIGN + W + 2), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3)) u_cut3 (
    .clk, .advance,
    .d({sign2_q, opposed2_q, exponent2_q, larger2_q, opposed2_q ? ~aligned3 : aligned3}),
    .q({sign3_q, opposed3_q, exponent3_q, larger3_q, addend3_q})
  );

  // Step 4: add.
  logic sign4_q, opposed4_q;
  logic [EXP-1:0] exponent4_q;
  logic [W-1:0] sum4, sum4_q;
  assign sum4 = {1'b0, larger3_q, 2'b00, opposed3_q} + {opposed3_q, addend3_q};
  {{ m.part(CUT) }} #(.W(EXP + W + 2), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(4)) u_cut4 (
    .clk, .advance,
    .d({sign3_q, opposed3_q, exponent3_q, sum4}), .q({sign4_q, opposed4_q, exponent4_q, sum4_q})
  );

  // Step 5: count the leading zeros, stopping where the result would be subnormal.
  // Operands that cancel give +0.
  logic sign5_q;
  logic [EXP-1:0] exponent5_q;
  logic [W-1:0] limit, sum5_q;
  logic [COUNT-1:0] zeros5, zeros5_q;
  assign limit = {1'b1, (W - 1)'(0)} >> exponent4_q;
  {{ m.part(LEADING_ZEROS) }} #(.W(W)) u_leading (.value(sum4_q | limit), .count(zeros5));
  {{ m.part(CUT) }} #(.W(EXP + W + COUNT + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(5)) u_cut5 (
    .clk, .advance,
    .d({sign4_q && (!opposed4_q || |sum4_q), exponent4_q + EXP'(1), sum4_q, zeros5}),
    .q({sign5_q, exponent5_q, sum5_q, zeros5_q})
  );

  // Step 6: shift them out.
  logic sign6_q;
  logic [EXP-1:0] exponent6_q;
  logic [W-1:0] shifted;
  logic [FRAC+2:0] significand6_q;
  assign shifted = sum5_q << zeros5_q;
  {{ m.part(CUT) }} #(.W(SIGN + 4), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(6)) u_cut6 (
    .clk, .advance,
    .d({sign5_q, exponent5_q - EXP'(zeros5_q), shifted[W-1:3], |shifted[2:0]}),
    .q({sign6_q, exponent6_q, significand6_q})
  );

  // Step 7: round.
  logic nan6_q, special6_q;
  logic [SIGN:0] result7;
  {{ m.part(CUT) }} #(.W(2), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3), .LAST(6)) u_flags (
    .clk, .advance, .d({nan3, special}), .q({nan6_q, special6_q})
  );
  {{ m.part(ROUND) }} #(.EXP(EXP), .FRAC(FRAC)) u_round (
    .nan(nan6_q), .infinite(special6_q), .sign(sign6_q),
    .exponent(exponent6_q), .significand(significand6_q), .result(result7)
  );
  {{ m.part(CUT) }} #(.W(SIGN + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(7)) u_cut7 (
    .clk, .advance, .d(result7), .q(result)
  );
endmodule
