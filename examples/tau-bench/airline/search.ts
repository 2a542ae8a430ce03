import type { Flight, FlightDay } from "./data.js";

interface Journey {
  origin: string;
  destination: string;
  date: string;
}

type Offer = Omit<Flight, "dates"> & FlightDay;

export function directFlights(flights: Flight[], { origin, destination, date }: Journey): Offer[] {
  return flights
    .filter((flight) => flight.origin === origin && flight.destination === destination)
    .flatMap((flight) => offerOn(flight, date));
}

export function oneStopFlights(flights: Flight[], { origin, destination, date }: Journey): Offer[][] {
  const outbound = flights.filter((flight) => flight.origin === origin).flatMap((flight) => offerOn(flight, date));
  return outbound.flatMap((first) => {
    const arrival = first.scheduled_arrival_time_est;
    const onward = { origin: first.destination, destination, date: arrival.endsWith("+1") ? dayAfter(date) : date };
    return directFlights(flights, onward)
      .filter((second) => second.scheduled_departure_time_est >= arrival)
      .map((second) => [
        { ...first, date },
        { ...second, date: onward.date },
      ]);
  });
}

/** Empty unless the flight is on sale that day. */
function offerOn({ dates, ...flight }: Flight, date: string): Offer[] {
  const day = dates[date];
  return day?.status === "available" ? [{ ...flight, ...day }] : [];
}

function dayAfter(date: string): string {
  return new Date(Date.parse(date) + 24 * 60 * 60 * 1000).toISOString().slice(0, 10);
}

export const AIRPORTS = {
  ATL: "Atlanta",
  BOS: "Boston",
  CLT: "Charlotte",
  DEN: "Denver",
  DFW: "Dallas",
  DTW: "Detroit",
  EWR: "Newark",
  IAH: "Houston",
  JFK: "New York",
  LAS: "Las Vegas",
  LAX: "Los Angeles",
  LGA: "LaGuardia",
  MCO: "Orlando",
  MIA: "Miami",
  MSP: "Minneapolis",
  ORD: "Chicago",
  PHL: "Philadelphia",
  PHX: "Phoenix",
  SEA: "Seattle",
  SFO: "San Francisco",
};
