// The core of ../socs/pico_soc.v, with its bus as ports.
module pins (input clk, input rst, output valid, input ready, output [31:0] addr,
             output [3:0] strobe, output [31:0] wdata, input [31:0] rdata);
  picorv32 #(.ENABLE_FAST_MUL(1), .BARREL_SHIFTER(1), .ENABLE_DIV(1)) cpu (
      .clk, .resetn(!rst), .irq('0), .mem_valid(valid), .mem_ready(ready), .mem_addr(addr),
      .mem_wdata(wdata), .mem_wstrb(strobe), .mem_rdata(rdata),
      .pcpi_wr('0), .pcpi_rd('0), .pcpi_wait('0), .pcpi_ready('0));
endmodule
