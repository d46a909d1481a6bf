// IEEE 754 square root. The result follows after LATENCY cycles of `advance`.
module {{ m.name }} #(
  parameter int EXP = 8,
  parameter int FRAC = 23,
  parameter int LATENCY = 0
) (
  input  logic              clk,
  input  logic              advance,
  input  logic [EXP+FRAC:0] a,
  output logic [EXP+FRAC:0] result
);
  localparam int SIGN = EXP + FRAC;
  localparam int P = FRAC + 1;
  localparam int BIAS = (1 << (EXP - 1)) - 1;
  // The root has the significand and a guard bit.
  localparam int ROWS = P + 1;
  localparam int STEPS = 2 + ROWS + 1;

  // Steps 1 and 2: normalise.
  logic zero, infinite, nan;
  logic [EXP:0] exponent2_q;
  logic [P-1:0] significand2_q;
  {{ m.part(CLASSIFY) }} #(.EXP(EXP), .FRAC(FRAC)) u_classify (
    .magnitude(a[SIGN-1:0]), .zero, .infinite, .nan
  );
  {{ m.part(NORMALISE) }} #(.EXP(EXP), .FRAC(FRAC), .LATENCY(LATENCY), .STEPS(STEPS)) u_normalise (
    .clk, .advance,
    .magnitude(a[SIGN-1:0]), .exponent(exponent2_q), .significand(significand2_q)
  );

  // Halving the exponent leaves its odd bit to the radicand, which is then from 1 to 4.
  logic odd;
  logic [EXP-1:0] exponent, exponent_q;
  logic [P:0] radicand;
  assign {exponent, odd} = exponent2_q + (EXP + 1)'(BIAS);
  assign radicand = odd ? {significand2_q, 1'b0} : {1'b0, significand2_q};

  // The longhand method, one root bit a step. After row i, `rest` is a remainder of i + 2 bits
  // above the radicand's UNREAD bits.
  for (genvar i = 0; i < ROWS; i++) begin : g_row
    localparam int UNREAD = P - 1 > 2 * i ? P - 1 - 2 * i : 0;
    localparam int REST = i + 2 + UNREAD;
    logic [i:0] root, root_q;
    logic [REST-1:0] rest, rest_q;
    if (i == 0) begin : g_first
      assign root = significand2_q[FRAC];
      assign rest = {radicand[P-:2] - {1'b0, root}, radicand[P-2:0]};
    end else begin : g_next
      // Once the radicand runs out, zeros are brought down.
      localparam int ZEROS = 2 * i < P ? 0 : 2 * i == P ? 1 : 2;
      logic [REST:0] brought;
      logic [i+1:0] difference;
      logic borrow, unused_top;
      assign brought = (REST + 1)'(g_row[i-1].rest_q) << ZEROS;
      assign {borrow, unused_top, difference} =
          {1'b0, brought[REST:UNREAD]} - {2'b00, g_row[i-1].root_q, 2'b01};
      assign root = {g_row[i-1].root_q, !borrow};
      assign rest[REST-1:UNREAD] = borrow ? brought[REST-1:UNREAD] : difference;
      if (UNREAD > 0) begin : g_unread
        assign rest[UNREAD-1:0] = brought[UNREAD-1:0];
      end
    end
    {{ m.part(CUT) }} #(.W(i + 1 + REST), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3 + i)) u_cut (
      .clk, .advance, .d({root, rest}), .q({root_q, rest_q})
    );
  end
  {{ m.part(CUT) }} #(.W(EXP), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(3), .LAST(STEPS - 1)) u_beside (
    .clk, .advance, .d(exponent), .q(exponent_q)
  );

  // The last step: round. A root is never subnormal.
  logic nan_q, infinite_q, sign_q;
  logic [SIGN:0] rounded;
  {{ m.part(CUT) }} #(.W(3), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(1), .LAST(STEPS - 1)) u_flags (
    .clk, .advance,
    .d({nan || a[SIGN] && !zero, infinite, a[SIGN]}), .q({nan_q, infinite_q, sign_q})
  );
  {{ m.part(ROUND) }} #(.EXP(EXP), .FRAC(FRAC)) u_round (
    .nan(nan_q), .infinite(infinite_q), .sign(sign_q), .exponent(exponent_q),
    .significand({g_row[ROWS-1].root_q, |g_row[ROWS-1].rest_q}), .result(rounded)
  );
  {{ m.part(CUT) }} #(.W(SIGN + 1), .LATENCY(LATENCY), .STEPS(STEPS), .FIRST(STEPS)) u_last (
    .clk, .advance, .d(rounded), .q(result)
  );
endmodule
