-- Drives the ports of sampler.sv, for GHDL to record.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity tb is
end;

architecture stimulus of tb is
  signal CLK : std_logic := '0';
  signal RST_N : std_logic;
  signal D : unsigned(7 downto 0) := x"00";
  signal UP : std_logic_vector(0 to 3);
begin
  CLK <= not CLK after 5 ns when now < 100 ns;
  RST_N <= '0', 'H' after 22 ns;
  UP <= "HLZ1" after 30 ns;
  D <= D + 1 when rising_edge(CLK);
end;
