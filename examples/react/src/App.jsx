import {useEffect, useRef, useState} from 'react';
import {Link, Route, Routes, useNavigate} from 'react-router';
import {BookingList, BookingPage, NewBooking} from './pages.jsx';
import {useTools} from './tools.js';

export function App({initial}) {
  const [bookings, setBookings] = useState(initial);
  const [question, setQuestion] = useState(null);
  const navigate = useNavigate();

  async function request(method, path, body) {
    const response = await fetch(`/api/bookings${path}`, {method, body: JSON.stringify(body)});
    if (response.status >= 500) throw new Error(`the server answered ${response.status}`);
    return response.json();
  }

  // The pages and the tools share these actions.
  const actions = {
    list: () => request('GET', ''),

    async book(details) {
      const answer = await request('POST', '', details);
      if (answer.ok) {
        setBookings((all) => [...all, answer.booking]);
        navigate(`/bookings/${answer.booking.id}`);
      }
      return answer;
    },

    async annotate(id, note) {
      const answer = await request('PATCH', `/${id}`, {note});
      if (answer.ok) setBookings((all) => all.map((other) => other.id === id ? answer.booking : other));
      return answer;
    },

    async cancel(title) {
      const booking = bookings.find((other) => other.title === title);
      if (!booking) return {ok: false, error: {code: 'unknown_booking', message: `No booking is called ${title}.`}};
      const agreed = await new Promise((answer) => setQuestion({text: `Give up ${booking.room} on ${booking.day}?`, answer}));
      setQuestion(null);
      if (!agreed) return {ok: false, error: {code: 'declined', message: 'The user kept the booking.'}};
      const answer = await request('DELETE', `/${booking.id}`);
      if (answer.ok) setBookings((all) => all.filter((other) => other.id !== booking.id));
      return answer;
    },
  };
  useTools(actions);

  return (
    <>
      <nav><Link to="/">Bookings</Link> · <Link to="/new">Book a room</Link></nav>
      <main>
        <Routes>
          <Route path="/" element={<BookingList bookings={bookings} actions={actions} />} />
          <Route path="/new" element={<NewBooking actions={actions} />} />
          <Route path="/bookings/:id" element={<BookingPage bookings={bookings} actions={actions} />} />
        </Routes>
      </main>
      {question && <Question {...question} />}
    </>
  );
}

function Question({text, answer}) {
  const dialog = useRef(null);
  useEffect(() => dialog.current.showModal(), []);
  return (
    <dialog ref={dialog} aria-label="Are you sure?" onClose={() => answer(false)}>
      <p>{text}</p>
      <button onClick={() => answer(true)}>Yes</button> <button onClick={() => answer(false)}>No</button>
    </dialog>
  );
}
