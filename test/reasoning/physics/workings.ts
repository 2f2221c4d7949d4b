// Model-written problems and workings: [question, answer, ...steps].

export const RIGHT = [
  ["A square field covers 169 m². How long is a side?", "13 m", "s = sqrt(169 m^2) = 13 m"],
  [
    "A 0.2 H coil carries 3 A. Find its energy.",
    "0.9 J",
    "The inductance L = 0.2 H and the current I = 3 A.",
    "W = 0.5 * L * I^2 = 0.5 * (0.2 H) * (3 A)^2 = 0.9 J, so it stores little.",
  ],
  [
    "A film runs for 1.5 hours, and its trailers for 14 minutes. How many minutes is that?",
    "104",
    "t = film + trailers = 90 + 14 = 104",
  ],
  ["Rolls cost $8 a dozen. What do 7 dozen cost?", "56", "cost = dozens * price = 7 * 8 = 56"],
  [
    "A 3 kg iron pan (c = 450 J/(kg·K)) warms from 20 °C to 180 °C. How much heat does it take?",
    "216 kJ",
    "Q = m * c * (T2 - T1) = (3 kg) * (450 J/(kg*K)) * (180 °C - 20 °C) = 216 kJ",
  ],
  [
    "How much heat warms 500 g of water from 15°C to 40°C?",
    "52.3 kJ",
    "c_water = 4186 J/(kg*K) (standard value)",
    "Q = m * c_water * ΔT = (0.5 kg) * (4186 J/(kg*K)) * (25 K) = 5.233 × 10^4 J",
  ],
  [
    "200 g of water at 80 °C is mixed with 300 g at 10 °C. Find the final temperature.",
    "38 °C",
    "T = (m1*T1 + m2*T2)/(m1 + m2) = ((200 g)*(80 °C) + (300 g)*(10 °C))/((200 g) + (300 g)) = 38 °C",
  ],
  ["Find the critical angle of diamond (n = 2.42) in air.", "24.4°", "θc = asin(n2 / n1) = asin(1 / 2.42) = 24.41°"],
  [
    "Light enters glass (n = 1.6) at 50°. Find the angle of refraction.",
    "28.6°",
    "θ = arcsin(sin θ1 / n) = sin^-1(sin(50) / 1.6) = 28.6°",
  ],
  [
    "An object is 30 cm from a diverging lens of focal length 20 cm. Where is the image?",
    "-12 cm",
    "di = 1 / (1/f - 1/do) = 1 / (1/(-20 cm) - 1/(30 cm)) = -12 cm",
  ],
  ["A lens has a focal length of 25 cm. Find its power.", "4 D", "P = 1 / f = 1 / (0.25 m) = 4 D"],
  [
    "Find the energy of a 550 nm photon in eV.",
    "2.25 eV",
    "E = h * c / λ = (6.626 × 10^-34 J*s) * (3.00 × 10^8 m/s) / (550 nm) = 3.614 × 10^-19 J",
    "E_eV = E / e = (3.614 × 10^-19 J) / (1.602 × 10^-19 J/eV) = 2.256 eV",
  ],
  [
    "What volume do $2.50 \\mathrm{~mol}$ of gas fill at $27^{\\circ} \\mathrm{C}$ and $1.20 \\mathrm{~atm}$?",
    "51.3 L",
    "T = t + 273.15 = 27 + 273.15 = 300.15 K",
    "V = n * R * T / P = (2.50 mol) * (0.08206 L*atm/(mol*K)) * (300.15 K) / (1.20 atm) = 51.31 L",
  ],
  [
    "Find the rms speed of $\\mathrm{CO}_2$ at $310 . \\mathrm{K}$.",
    "419 m/s",
    "v = sqrt(3 * R * T / M) = sqrt(3 * (8.314 J/(mol*K)) * (310 K) / (0.04401 kg/mol)) = 419.1 m/s",
  ],
  [
    "A first-order reaction has k = 0.0045 s^-1. When is 80% used up?",
    "358 s",
    "t = -ln(1 - x) / k = -ln(1 - 0.80) / (0.0045 1/s) = 357.7 s",
  ],
  [
    "One mole of a monatomic gas is heated from 250. K to 400. K at constant volume. Calculate ΔS.",
    "5.86 J/K",
    "ΔS = n * (3/2) * R * ln(T2/T1) = (1 mol) * (3/2) * (8.314 J mol^-1 K^-1) * ln((400 K)/(250 K)) = 5.861 J/K",
  ],
  [
    "ΔG° is -12.5 kJ/mol at 298 K. Find K.",
    "155",
    "K = exp(-ΔG / (R * T)) = exp(-(-12500 J/mol) / ((8.314 J/(mol*K)) * (298 K))) = 155.3",
  ],
  ["Find the pH of 0.020 M HCl.", "1.70", "pH = -log10(c) = -log10(0.020) = 1.699"],
  [
    "How many molecules are in 9.0 g of water?",
    "3.01e23",
    "n = m / M = (9.0 g) / (18.02 g/mol) = 0.4994 mol",
    "N = n * N_A = (0.4994 mol) * (6.022 × 10^23 /mol) = 3.007 × 10^23",
  ],
  [
    "A satellite circles 600 km above the Earth. Find its speed.",
    "7.56 km/s",
    "r = R_E + h = (6371 km) + (600 km) = 6971 km",
    "v = sqrt(G * M / r) = sqrt((6.674e-11 N*m^2/kg^2) * (5.972e24 kg) / (6.971e6 m)) = 7561 m/s",
  ],
  [
    "A solid sphere of mass 3 kg rolls at 4 m/s. Find its kinetic energy.",
    "33.6 J",
    "K = 7/10 m v^2 = 7/10 * (3 kg) * (4 m/s)^2 = 33.6 J",
  ],
  [
    "A car at 72 km/h stops in 5 s. Find its deceleration.",
    "4 m/s^2",
    "v = v0 / 3.6 = 72 / 3.6 = 20 m/s",
    "a = v / t = (20 m/s) / (5 s) = 4 m/s^2",
  ],
  [
    "A ship moves at 0.8c. How long is 6 years on board, seen from Earth?",
    "10 years",
    "γ = 1 / sqrt(1 - β^2) = 1 / sqrt(1 - 0.8^2) = 1.667",
    "t = γ * τ = 1.667 * (6 years) = 10.00 years",
  ],
  [
    "A wheel of diameter 70 cm turns at 120 rpm. Find the speed of its rim.",
    "4.4 m/s",
    "ω = 2π * f / 60 = 2π * 120 / 60 = 12.57 rad/s",
    "v = ω * r = (12.57 rad/s) * (0.35 m) = 4.400 m/s",
  ],
  [
    "A sound has an intensity of 2 × 10^-6 W/m². Find its level.",
    "63 dB",
    "L = 10 * log10(I / I0) = 10 * log10((2e-6 W/m^2) / (1e-12 W/m^2)) = 63.01 dB",
  ],
  ["If the current in a coil is tripled, how many times does its energy grow?", "9 times", "(I2/I1)^2 = (3)^2 = 9"],
  [
    "The distance of two charges is halved. By what factor does the force change?",
    "4",
    "F2/F1 = (r1/r2)^2 = (r / (r/2))^2 = 4",
  ],
  [
    "Charges q1 = 9q2 are 20 cm apart. How far from q2 is the field zero?",
    "5 cm",
    "r1/r2 = sqrt(q1/q2) = sqrt(9) = 3",
    "r2 = d / (1 + r1/r2) = (20 cm) / (1 + 3) = 5 cm",
  ],
  [
    "Two forces of 6 N act along two sides of an equilateral triangle. Find their resultant.",
    "10.39 N",
    "F = sqrt(F1^2 + F2^2 + 2*F1*F2*cos(α)) = sqrt((6 N)^2 + (6 N)^2 + 2*(6 N)*(6 N)*cos(60°)) = 10.39 N",
  ],
  [
    "A rod measures 40.0 ± 0.2 cm. Find the relative error.",
    "0.5 %",
    "δ = ΔL / L * 100 = (0.2 cm) / (40.0 cm) * 100 = 0.5 %",
  ],
  [
    "A coil has 800 turns on 0.4 m and carries 3 A. Find its field.",
    "7.54 mT",
    "n = N / l = 800 / (0.4 m) = 2000 turns/m",
    "B = μ0 * n * I = (4π × 10^-7 T*m/A) * (2000 turns/m) * (3 A) = 7.540 × 10^-3 T",
  ],
  [
    "A coat costs $1,200. It is 15% off, and tax is 5%. What is paid?",
    "1071",
    "sale = price * (1 - discount) = $1,200 * 0.85 = $1,020",
    "paid = sale * (1 + tax) = 1020 * (1 + 5%) = 1071 dollars",
  ],
  [
    "A baker has three dozen rolls, and sells two-thirds at 75 cents each. What does she earn in dollars?",
    "18",
    "rolls = dozens * 12 = 3 * 12 = 36 rolls",
    "sold = rolls * 2/3 = 36 rolls * 2/3 = 24 rolls",
    "earned = sold * price = 24 * 0.75 = 18",
  ],
  [
    "A cleaner earns $14 an hour for 6 hours a day. What does he earn in two weeks?",
    "1176",
    "Step 1: daily pay = rate * hours = (14 dollars/hour) * (6 hours) = 84 dollars",
    "total = daily pay * days = 84 * (2 * 7) = 1176",
  ],
  [
    "A walk takes 45 minutes, twice a day. How many hours is that in 4 days?",
    "6",
    "minutes = walk * walks * days = (45 min) * 2 * 4 = 360 min",
    "hours = minutes / 60 = (360 min) / (60 min/h) = 6 h",
  ],
  [
    "130 pupils ride buses that seat forty. How many buses are needed?",
    "4",
    "buses = ceil(pupils / seats) = ceil(130 / 40) = 4",
  ],
  ["130 pupils ride buses that seat forty. How many buses go?", "4", "buses = 130 / 40 = 3.25 ≈ 4"],
  [
    "A recipe takes 2 1/2 cups of flour. How much do 6 batches take?",
    "15",
    "flour = 2.5 cups/batch × 6 batches = 15 cups",
  ],
  [
    "A jar has 48 beads. A quarter are red, and 25% of the rest are blue. How many are blue?",
    "9",
    "rest = total - total / 4 = 48 - 48 / 4 = 48 - 12 = 36",
    "blue = 25% of 36 = 9 beads (the answer)",
  ],
  [
    "A gas at -23 °C and 2 bar is heated to 77 °C in a rigid tank. Find its pressure.",
    "2.8 bar",
    "P2 = P1 * T2 / T1 = (2 bar) * (350.15 K) / (250.15 K) = 2.800 bar",
  ],
  [
    "A 40 N force pulls at 35° for 8 m. Find the work.",
    "262 J",
    "$W = F d \\cos\\theta = 40\\,\\text{N} \\times 8\\,\\text{m} \\times \\cos 35^\\circ \\approx 262.1\\,\\text{J}$",
  ],
];

/** With the check that refuses each. */
export const REFUTED = [
  [
    "wrong_arithmetic",
    "Light enters glass (n = 1.6) at 50°. Find the angle of refraction.",
    "28.6°",
    "θ = θ1 * k = (50°) * 0.572 = 28.6°",
  ],
  [
    "wrong_arithmetic",
    "Light enters glass (n = 1.6) at 50°. Find the angle of refraction.",
    "28.6°",
    "θ = 0.572 * θ1 = 0.572 * (50°) = 28.6°",
  ],
  [
    "wrong_arithmetic",
    "An object is 30 cm from a lens of focal length 20 cm. Where is the image?",
    "60 cm",
    "d = f * a / b = (20 cm) * (9.3 m) / (3.1 m) = 60 cm",
  ],
  ["wrong_arithmetic", "A box holds 14 pens. How many do 9 boxes hold?", "126", "n = a + b = 87 + 39 = 126"],
  ["wrong_arithmetic", "A box holds 14 pens. How many do 9 boxes hold?", "126", "n = boxes * k = 9 * 7 * 2 = 126"],
  ["wrong_arithmetic", "A box holds 14 pens. How many do 9 boxes hold?", "126", "n = n = 126 = 126"],
  ["wrong_arithmetic", "A box holds 140 pens. How many do 9 boxes hold?", "1261", "n = a * b = 140 * 9 = 1261"],
  ["wrong_arithmetic", "A box holds 14 pens. How many do 9 boxes hold?", "7", "Bananas are blue, 1 + 1 = 7 kg"],
  [
    "wrong_arithmetic",
    "A 3 kg pan (c = 450 J/(kg·K)) warms by 10 K. Find the heat.",
    "15 kJ",
    "Q = m * c * ΔT = (3 kg) * (500 J/(kg*K)) * (10 K) = 15 kJ",
  ],
  [
    "unit_inconsistency",
    "A 3 kg pan (c = 450 J/(kg·K)) warms by 10 K. Find the heat.",
    "13500 W",
    "Q = m * c * ΔT = (3 kg) * (450 J/(kg*K)) * (10 K) = 13500 W",
  ],
  [
    "unit_inconsistency",
    "A car goes at 80 km/h. A bus goes 30 km. Add them.",
    "110 km",
    "x = v + d = (80 km/h) + (30 km) = 110 km",
  ],
  [
    "unit_inconsistency",
    "A 47 µF capacitor is at 12 V. Find its charge.",
    "564 C",
    "Q = C * V = (47 µF) * (12 V) = 564 C",
  ],
  ["unit_inconsistency", "A 47 µF capacitor is at 12 V. Find its charge.", "564 C", "Q = C * V = 47 * 12 = 564 C"],
  [
    "unit_inconsistency",
    "A 47 µF capacitor is at 12 V. Find its charge.",
    "564 mC",
    "Q = C * V = (47 mF) * (12 V) = 564 mC",
  ],
  [
    "unit_inconsistency",
    "A 47 µF capacitor is at 12 V. Find its charge.",
    "564 µJ",
    "Q = C * V = (47 µF) * (12 V) = 564 µJ",
  ],
  [
    "unit_inconsistency",
    "A 47 µF capacitor is at 10 V. Find its charge.",
    "470 µJ",
    "Q = C * V = (47 µF) * (10 V) = 470 µJ",
  ],
  [
    "wrong_arithmetic",
    "A car goes at 80 km/h for 45 min. How far?",
    "3600 km",
    "d = v * t = (80 km/h) * (45 min) = 3600 km",
  ],
  [
    "wrong_formula",
    "A 47 µF capacitor is at 12 V. Find its charge.",
    "564 µC",
    "Q = C / V = (47 µF) * (12 V) = 564 µC",
  ],
  ["wrong_formula", "A box holds 14 pens. How many do 9 boxes hold?", "126", "It is plainly so."],
  ["answer_conflict", "A box holds 14 pens. How many do 9 boxes hold?", "126", "n = a + b = 14 + 9 = 23"],
];

const PENS = "A box holds 14 pens. How many do 9 boxes hold?";

export const UNCHECKED = [
  [
    "Resistors of 3 Ω and 5 Ω are joined.",
    "8 Ω",
    "R = 8 Ω",
    "y = 2 * R = 2 * (8 Ω) = 16 Ω",
    "R = y / 2 = (16 Ω) / 2 = 8 Ω",
  ],
  [
    "How far does Venus go in an orbit?",
    "6.8e11 m",
    "r = 0.723 AU = 1.082e11 m (standard value)",
    "s = 2π * r = 2π * (1.082e11 m) = 6.798e11 m",
  ],
  [PENS, "126", "n = 126"],
  [PENS, "126", "n = 126 (standard value)", "m = 2 * n = 2 * 126 = 252", "n = m / 2 = 252 / 2 = 126"],
  [PENS, "126", "k = 63 (standard value)", "n = 2 * k = 2 * 63 = 126"],
  [PENS, "42", "n = (a / a) * 6 * 7 = (14 / 14) * 6 * 7 = 42"],
  [PENS, "14", "n = a * 1 = 14 * 1 = 14"],
  [PENS, "126", "n = ∫ a dx = integral(14, 0, 9) = 126"],
  [PENS, "126", "n = a * b = process.exit(1) = 126"],
  [PENS, "126", `n = a = ${"(".repeat(500)} = 126`],
];
