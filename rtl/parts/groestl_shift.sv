// ShiftBytes of P or Q, or with `aes` ShiftRows of the first LANES lanes (see package lanes).
//
// P's shifts serve lanes 0 and 1 as they are. They move the odd rows one column too far, so lane 2 needs 16 bytes of
// multiplexers. Lane 3 needs no more: it trades places with lane 2 in every round, and ten rounds bring both back.
module groestl_shift #(
    parameter int WIDTH = 512,
    parameter bit TWEAK = 1,
    parameter int LANES = 0
) (
    input  logic             q,
    input  logic             aes,
    input  logic [WIDTH-1:0] in,
    output logic [WIDTH-1:0] out
);
    localparam int COLUMNS = WIDTH / 64;
    localparam logic [31:0] P_SHIFTS = COLUMNS == 8 ? 32'h0123_4567 : 32'h0123_456b;  // a digit for each row
    localparam logic [31:0] Q_SHIFTS = !TWEAK ? P_SHIFTS : COLUMNS == 8 ? 32'h1357_0246 : 32'h135b_0246;

    for (genvar j = 0; j < COLUMNS; j++) begin : g_column
        for (genvar i = 0; i < 8; i++) begin : g_row
            localparam int ROW = WIDTH - 1 - 8 * i;
            localparam int FROM_P = (j + (P_SHIFTS >> 28 - 4 * i)) % COLUMNS;
            localparam int FROM_Q = (j + (Q_SHIFTS >> 28 - 4 * i)) % COLUMNS;
            localparam bit TAKES_LANE_2 = i % 2 == 1 && LANES == 3 + j % 2;
            localparam int FROM_AES = TAKES_LANE_2 ? (j / 2 + i / 2) % 4 * 2 : FROM_P;
            assign out[ROW-64*j-:8] = q ? in[ROW-64*FROM_Q-:8] : aes ? in[ROW-64*FROM_AES-:8] : in[ROW-64*FROM_P-:8];
        end
    end
endmodule
