import { environment, peek } from "trialgate";
import { z } from "zod";
import { commonTools, find } from "../common-tools.js";
import { type Airline, CABINS, type Reservation } from "./data.js";
import { book, cancel, changeBags, changeFlights, changePassengers, sendCertificate } from "./rules.js";
import { AIRPORTS, directFlights, oneStopFlights } from "./search.js";

const user_id = z.string();
const reservation_id = z.string();
const payment_id = z.string().describe("A key of the user's payment_methods.");
const airport = z.string().describe("Three-letter airport code.");
const date = z.string().describe("YYYY-MM-DD");
const cabin = z.enum(CABINS);
const flights = z.array(z.object({ flight_number: z.string(), date }));
const passengers = z.array(z.object({ first_name: z.string(), last_name: z.string(), dob: date }));
const bags = { total_baggages: z.int(), nonfree_baggages: z.int().describe("Bags beyond the free allowance.") };
const journey = z.object({ origin: airport, destination: airport, date });

const reservationOf = (airline: Airline, args: { reservation_id: string }): Reservation =>
  find(airline.reservations, args.reservation_id, "reservation");

/** τ-bench's fourteen airline tools. Like its own, they do not enforce the policy: that is the agent's job. */
export const airlineEnvironment = (state: Airline) =>
  environment({
    state,
    tools: {
      get_user_details: {
        description: "Look up a customer's profile, payment methods and reservation ids.",
        input: z.object({ user_id }),
        run: (args, airline) => find(peek(airline.users), args.user_id, "user"),
      },
      get_reservation_details: {
        description: "Look up a reservation's flights, passengers, bags and payments.",
        input: z.object({ reservation_id }),
        run: (args, airline) => reservationOf(airline, args),
      },
      list_all_airports: {
        description: "Name the city of each airport code that the airline serves.",
        input: z.object({}),
        run: () => AIRPORTS,
      },
      search_direct_flight: {
        description: "Find the nonstop flights on sale for a day, with fares and free seats.",
        input: journey,
        run: (args, airline) => directFlights(Object.values(peek(airline.flights)), args),
      },
      search_onestop_flight: {
        description: "Find the pairs of connecting flights on sale for a day, with fares and free seats.",
        input: journey,
        run: (args, airline) => oneStopFlights(Object.values(peek(airline.flights)), args),
      },
      book_reservation: {
        description: "Make a new reservation. The payments must add up to its exact price.",
        input: z.object({
          user_id,
          origin: airport,
          destination: airport,
          flight_type: z.enum(["one_way", "round_trip"]),
          cabin,
          flights,
          passengers,
          payment_methods: z.array(z.object({ payment_id, amount: z.number() })),
          ...bags,
          insurance: z.enum(["yes", "no"]),
        }),
        run: (booking, airline) => book(airline, booking),
      },
      update_reservation_flights: {
        description: "Replace a reservation's itinerary and settle the difference. List the flights that stay, too.",
        input: z.object({ reservation_id, cabin, flights, payment_id }),
        run: (change, airline) => changeFlights(airline, reservationOf(airline, change), change),
      },
      update_reservation_baggages: {
        description: "Set the number of checked bags on a reservation, and charge for those added.",
        input: z.object({ reservation_id, ...bags, payment_id }),
        run: (change, airline) => changeBags(airline, reservationOf(airline, change), change),
      },
      update_reservation_passengers: {
        description: "Replace a reservation's passengers with the same number of others.",
        input: z.object({ reservation_id, passengers }),
        run: (change, airline) => changePassengers(reservationOf(airline, change), change.passengers),
      },
      cancel_reservation: {
        description: "Call off every flight of a reservation, and refund its payments.",
        input: z.object({ reservation_id }),
        run: (args, airline) => cancel(reservationOf(airline, args)),
      },
      send_certificate: {
        description: "Give a customer travel credit.",
        input: z.object({ user_id, amount: z.number() }),
        run: (args, airline) => sendCertificate(find(airline.users, args.user_id, "user"), args.amount),
      },
      think: {
        description: "Write a note to yourself. The customer does not see it, and it changes nothing.",
        input: z.object({ thought: z.string() }),
        run: () => "",
      },
      ...commonTools,
    },
  });
