import { ToolError } from "trialgate";
import { find } from "../common-tools.js";
import type { Airline, Cabin, Leg, Payment, Reservation, User } from "./data.js";

// A refusal does not roll the state back, so every function here makes all of its checks before its first change.

const BAG_FEE = 50;
const INSURANCE_FEE = 30;
/** The moment at which the benchmark is set. */
const NOW = "2024-05-15T15:00:00";

type FlightChoice = Pick<Leg, "flight_number" | "date">;

interface Booking extends Omit<Reservation, "reservation_id" | "flights" | "payment_history" | "created_at"> {
  flights: FlightChoice[];
  payment_methods: Payment[];
}

export function book(airline: Airline, { payment_methods: payments, ...booking }: Booking): Reservation {
  const user = find(airline.users, booking.user_id, "user");
  const seats = booking.passengers.length;
  const flights = booking.flights.map((choice) => quote(airline, choice, booking.cabin, seats));
  const perSeat = fareOf(flights) + (booking.insurance === "yes" ? INSURANCE_FEE : 0);
  const id = firstFree(airline.reservations, ["HATHAT", "HATHAU", "HATHAV"], "reservations");
  payInFull(user, payments, perSeat * seats + booking.nonfree_baggages * BAG_FEE);

  const reservation = { reservation_id: id, ...booking, flights, payment_history: payments, created_at: NOW };
  airline.reservations[id] = reservation;
  user.reservations.push(id);
  return reservation;
}

/** As in τ-bench, the new cabin sets the fares but is not written to the reservation, and seats are not counted down. */
export function changeFlights(
  airline: Airline,
  reservation: Reservation,
  { cabin, flights, payment_id }: { cabin: Cabin; flights: FlightChoice[]; payment_id: string },
): Reservation {
  const seats = reservation.passengers.length;
  const keepable = cabin === reservation.cabin ? reservation.flights : [];
  const legs = flights.map((choice) => {
    const kept = keepable.find((leg) => leg.flight_number === choice.flight_number && leg.date === choice.date);
    return kept ? { ...kept } : quote(airline, choice, cabin, seats);
  });
  charge(airline, reservation, { payment_id, amount: (fareOf(legs) - fareOf(reservation.flights)) * seats });
  reservation.flights = legs;
  return reservation;
}

/** Added bags are charged, and removed ones are not refunded. */
export function changeBags(
  airline: Airline,
  reservation: Reservation,
  change: { total_baggages: number; nonfree_baggages: number; payment_id: string },
): Reservation {
  const added = Math.max(change.nonfree_baggages - reservation.nonfree_baggages, 0);
  charge(airline, reservation, { payment_id: change.payment_id, amount: added * BAG_FEE });
  reservation.total_baggages = change.total_baggages;
  reservation.nonfree_baggages = change.nonfree_baggages;
  return reservation;
}

export function changePassengers(reservation: Reservation, passengers: Reservation["passengers"]): Reservation {
  const booked = reservation.passengers.length;
  if (passengers.length !== booked) throw new ToolError(`The reservation must keep its ${booked} passengers.`);
  reservation.passengers = passengers;
  return reservation;
}

/** The refunds appear in the reservation's history only; no balance is restored. */
export function cancel(reservation: Reservation): Reservation {
  const history = reservation.payment_history;
  history.push(...history.map(({ payment_id, amount }) => ({ payment_id, amount: 0 - amount })));
  reservation.status = "cancelled";
  return reservation;
}

export function sendCertificate(user: User, amount: number): { certificate: string; amount: number } {
  const ids = ["certificate_3221322", "certificate_3221323", "certificate_3221324"];
  const id = firstFree(user.payment_methods, ids, "certificates");
  user.payment_methods[id] = { id, source: "certificate", amount };
  return { certificate: id, amount };
}

/** New ids come from the benchmark's fixed lists, because later calls in its recordings refer to them. */
function firstFree(table: object, ids: string[], what: string): string {
  const id = ids.find((candidate) => !(candidate in table));
  if (id === undefined) throw new ToolError(`One conversation can make at most ${ids.length} ${what}.`);
  return id;
}

function quote(airline: Airline, { flight_number, date }: FlightChoice, cabin: Cabin, seats: number): Leg {
  const { origin, destination, dates } = find(airline.flights, flight_number, "flight");
  const day = find(dates, date, `flight ${flight_number} on`);
  if (day.status !== "available") throw new ToolError(`${flight_number} on ${date} is ${day.status}, so not on sale.`);
  const free = day.available_seats[cabin];
  if (free < seats) throw new ToolError(`${flight_number} on ${date} has only ${free} free seats in ${cabin}.`);
  return { flight_number, date, origin, destination, price: day.prices[cabin] };
}

function fareOf(legs: Leg[]): number {
  return legs.reduce((sum, { price }) => sum + price, 0);
}

/** A certificate is used up however little of it is spent. */
function payInFull(user: User, payments: Payment[], price: number): void {
  const parts = payments.map(({ payment_id, amount }) => {
    const method = find(user.payment_methods, payment_id, "payment method");
    if ("amount" in method && method.amount < amount) throw new ToolError(`${payment_id} holds ${method.amount}.`);
    return { method, amount };
  });
  const paid = parts.reduce((sum, { amount }) => sum + amount, 0);
  if (paid !== price) throw new ToolError(`The payments come to ${paid}, and the price is ${price}.`);

  for (const { method, amount } of parts) {
    if (method.source === "gift_card") method.amount -= amount;
    if (method.source === "certificate") delete user.payment_methods[method.id];
  }
}

/** Settles the price of a change, which is a refund if it is negative. */
function charge(airline: Airline, reservation: Reservation, { payment_id, amount }: Payment): void {
  const { payment_methods } = find(airline.users, reservation.user_id, "user");
  const method = find(payment_methods, payment_id, "payment method");
  if (method.source === "certificate") throw new ToolError("A certificate pays for new bookings only.");
  if (method.source === "gift_card") {
    if (method.amount < amount) throw new ToolError(`${payment_id} holds ${method.amount}, and ${amount} is due.`);
    method.amount -= amount;
  }
  if (amount !== 0) reservation.payment_history.push({ payment_id, amount });
}
