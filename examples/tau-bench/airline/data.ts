import { readDomain } from "../domain.js";

export const CABINS = ["basic_economy", "economy", "business"] as const;
export type Cabin = (typeof CABINS)[number];

export interface Passenger {
  first_name: string;
  last_name: string;
  dob: string;
}

export interface Payment {
  payment_id: string;
  /** Negative for a refund. */
  amount: number;
}

export type PaymentMethod =
  | { id: string; source: "credit_card"; brand: string; last_four: string }
  | { id: string; source: "gift_card"; amount: number }
  | { id: string; source: "certificate"; amount: number };

export interface User {
  name: { first_name: string; last_name: string };
  address: Record<string, string>;
  email: string;
  dob: string;
  membership: string;
  payment_methods: Record<string, PaymentMethod>;
  saved_passengers: Passenger[];
  reservations: string[];
}

export type FlightDay =
  | { status: "available"; available_seats: Record<Cabin, number>; prices: Record<Cabin, number> }
  | { status: "on time" | "delayed" | "flying" | "landed" | "cancelled" };

export interface Flight {
  flight_number: string;
  origin: string;
  destination: string;
  /** `HH:MM:SS`; an arrival on the next day ends in `+1`. */
  scheduled_departure_time_est: string;
  scheduled_arrival_time_est: string;
  dates: Record<string, FlightDay>;
}

export interface Leg {
  flight_number: string;
  date: string;
  origin: string;
  destination: string;
  /** For one passenger. */
  price: number;
}

export interface Reservation {
  reservation_id: string;
  user_id: string;
  origin: string;
  destination: string;
  flight_type: "one_way" | "round_trip";
  cabin: Cabin;
  flights: Leg[];
  passengers: Passenger[];
  payment_history: Payment[];
  created_at: string;
  total_baggages: number;
  nonfree_baggages: number;
  insurance: "yes" | "no";
  status?: "cancelled";
}

export interface Airline {
  users: Record<string, User>;
  flights: Record<string, Flight>;
  reservations: Record<string, Reservation>;
}

export interface AirlineTask {
  id: string;
  /** The customer's goal, written for a model that plays the customer. */
  instruction: string;
  /** Calls that lead to the right end state. */
  actions: { name: string; kwargs: object }[];
  /** What the customer must be told. */
  outputs: string[];
}

export function readAirline(): { state: Airline; tasks: AirlineTask[]; policy: string } {
  const { data, policy } = readDomain("τ-bench's airline", ["users", "flights", "reservations", "tasks"]);
  const { tasks, ...state } = data;
  return { state: state as Airline, tasks: tasks as AirlineTask[], policy };
}
